#include "codegen/runtime_archive.h"

#include "support/embed.h"

HONE_EMBED(kHoneRuntime, HONE_EMBEDDED_FILE)

namespace hone {

std::string_view runtimeArchive() { return {&kHoneRuntimeBegin[0], &kHoneRuntimeEnd[0]}; }

}  // namespace hone
