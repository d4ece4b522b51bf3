#include "codegen/runtime_archive.h"

asm(".pushsection .rodata\n"
    "kHoneRuntimeBegin: .incbin \"" HONE_RUNTIME_ARCHIVE
    "\"\n"
    "kHoneRuntimeEnd:\n"
    ".popsection\n");

extern "C" __attribute__((visibility("hidden"))) const char kHoneRuntimeBegin[], kHoneRuntimeEnd[];

namespace hone {

std::string_view runtimeArchive() { return {&kHoneRuntimeBegin[0], &kHoneRuntimeEnd[0]}; }

}  // namespace hone
