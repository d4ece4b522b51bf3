#include "codegen/library/link.h"

#include <fcntl.h>
#include <lld/Common/CommonLinkerContext.h>
#include <lld/Common/Driver.h>
#include <llvm/Support/CrashRecoveryContext.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/raw_ostream.h>

#include <cerrno>
#include <cstring>
#include <map>
#include <mutex>
#include <sstream>

#include "codegen/library/archives/runtime_archives.h"
#include "codegen/library/empty_object.h"
#include "codegen/library/interface.h"
#include "codegen/library/weights.h"
#include "support/error.h"
#include "support/files.h"

LLD_HAS_DRIVER(elf)

namespace hone {
namespace {

namespace fs = std::filesystem;

constexpr off_t kLinkerPaddingBytes = 1 << 18;

// Symbol names, separated by spaces, under their versions.
using VersionedSymbols = std::map<std::string, std::string>;

// lld does not say why it failed in a form that a program can read, so the file system is asked: it throws
// UserError if it would not take a file as large as the inputs together, and so as large as the output.
void requireRoomFor(const fs::path& output, const std::vector<std::string>& arguments) {
  off_t bytes = kLinkerPaddingBytes;
  for (const std::string& argument : arguments) {
    std::error_code notAFile;
    const uintmax_t size = fs::file_size(argument, notAFile);
    bytes += notAFile ? 0 : static_cast<off_t>(size);
  }
  const OpenFile file(output, O_WRONLY | O_CREAT);
  const int error = file.descriptor() < 0 ? errno : posix_fallocate(file.descriptor(), 0, bytes);
  if (error != 0) {
    throw UserError("the library cannot be written: {}", std::strerror(error));
  }
}

void runLinker(const fs::path& output, std::vector<std::string> arguments) {
  // lld keeps its state in globals. Without a memory map, a full disk is an error and not a signal.
  static std::mutex oneAtATime;
  const std::scoped_lock lock(oneAtATime);
  // It takes each % in the output's path for a place to put a random letter, so it must not see the folder's.
  const OpenFile folder(output.parent_path(), O_PATH | O_DIRECTORY);
  const std::string alias =
      fmt::format("/proc/self/fd/{}/{}", folder.descriptor(), output.filename().string());
  arguments.insert(arguments.begin(), {"ld.lld", "--threads=1", "--no-mmap-output-file", "-o", alias});
  std::vector<const char*> pointers(arguments.size());
  std::ranges::transform(arguments, pointers.begin(),
                         [](const std::string& argument) { return argument.c_str(); });
  std::string messages;
  llvm::raw_string_ostream stream(messages);
  // A failed write ends the process, unless recovery is on and takes the exit; lld then leaves its state
  // behind.
  const auto onFatalError = [](void* log, const char* reason, bool) {
    *static_cast<llvm::raw_ostream*>(log) << reason;
    llvm::sys::Process::Exit(1);
  };
  const llvm::ScopedFatalErrorHandler handler(onFatalError, static_cast<llvm::raw_ostream*>(&stream));
  llvm::CrashRecoveryContext::Enable();
  const lld::Result result = lld::lldMain(pointers, stream, stream, {{lld::Gnu, &lld::elf::link}});
  llvm::CrashRecoveryContext::Disable();
  lld::CommonLinkerContext::destroy();
  if (result.retCode == 0) {
    return;
  }
  requireRoomFor(output, arguments);
  throw InternalError("linking failed: {}", messages);
}

// An empty stand-in for a system library. Linking against it records each symbol's version; without one, the
// loader may bind an obsolete form.
fs::path writeStub(const fs::path& folder, const std::string& name, const VersionedSymbols& symbols,
                   const Target& target) {
  std::string script;
  std::vector<ElfSymbol> functions;
  for (const auto& [version, names] : symbols) {
    script += version + " {";
    std::istringstream words(names);
    for (std::string symbol; words >> symbol;) {
      script += " " + symbol + ";";
      functions.push_back({.name = symbol, .type = STT_FUNC});
    }
    script += " };\n";
  }
  writeFile(folder / "stub.o", emptyObject({{".text", SHF_ALLOC | SHF_EXECINSTR, 1, std::move(functions)}},
                                           target.architecture));
  writeFile(folder / "stub.map", script);
  runLinker(folder / name,
            {"-shared", folder / "stub.o", "-soname", name, "--version-script", folder / "stub.map"});
  return folder / name;
}

std::vector<std::string> operator+(std::vector<std::string> first, const std::vector<std::string>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// The arguments that link against the C and maths libraries.
std::vector<std::string> systemLibraries(const fs::path& folder, const Target& target) {
  const bool isX86 = target.architecture == Architecture::X86_64;
  const std::string first = isX86 ? "GLIBC_2.2.5" : "GLIBC_2.17";
  VersionedSymbols libc{
      {first,
       "malloc calloc free mmap munmap memset memmove strcmp vsnprintf sched_yield syscall "
       "open read close snprintf strchr strlen strstr write _exit signal poll isatty getenv"},
      {"GLIBC_2.27", "memfd_create"},
      {"GLIBC_2.34",
       "pthread_create pthread_join pthread_key_create pthread_key_delete "
       "pthread_getspecific pthread_setspecific dlopen dlsym dlclose dlerror __libc_start_main"}};
  libc["GLIBC_2.17"] += " clock_gettime";
  libc[isX86 ? "GLIBC_2.3.4" : first] += " sched_getaffinity";
  libc[isX86 ? "GLIBC_2.6" : first] += " __sched_cpucount";
  libc[isX86 ? "GLIBC_2.14" : first] += " memcpy";
  libc[isX86 ? "GLIBC_2.16" : first] += " aligned_alloc getauxval";
  const VersionedSymbols libm{
      {first,
       "fmod fmodf floor floorf ceil ceilf nearbyint nearbyintf trunc truncf cbrt cbrtf "
       "erf tanh expm1 expm1f log1p log1pf sin sinf cos cosf sincos sincosf tan tanf "
       "asin asinf acos acosf atan atanf sinh sinhf cosh coshf asinh asinhf acosh acoshf atanh atanhf"},
      {"GLIBC_2.27", "powf"},
      {"GLIBC_2.29", "exp log pow"}};
  return {"-z",
          "now",
          "--eh-frame-hdr",
          "--as-needed",
          writeStub(folder, "libc.so.6", libc, target),
          writeStub(folder, "libm.so.6", libm, target)};
}

fs::path writeRuntime(const fs::path& folder, const Target& target) {
  writeFile(folder / "runtime.a",
            target.architecture == Architecture::X86_64 ? x86RuntimeArchive() : armRuntimeArchive());
  return folder / "runtime.a";
}

}  // namespace

void linkLibrary(const std::vector<fs::path>& objects, const std::string& prefix, const std::string& soname,
                 const Target& target, const fs::path& library) {
  const fs::path folder = library.parent_path();
  std::vector<std::string> arguments(objects.begin(), objects.end());
  std::string exports;
  for (const char* function : kInterfaceFunctions) {
    arguments.push_back(fmt::format("--defsym={0}_{1}=hone_rt_{1}", prefix, function));
    exports += fmt::format(" {}_{};", prefix, function);
  }
  writeFile(folder / "exports.map", fmt::format("{{ global:{} local: *; }};\n", exports));
  writeFile(folder / "weights.ld", kWeightsLinkerScript);
  arguments.insert(arguments.end(),
                   {"-shared", "--script", folder / "weights.ld", writeRuntime(folder, target),
                    "--version-script", folder / "exports.map", "-Bsymbolic", "-z", "defs"});
  if (!soname.empty()) {
    arguments.push_back("--soname=" + soname);
  }
  runLinker(library, arguments + systemLibraries(folder, target));
}

std::string linkForRunner(std::string_view object, const Target& target) {
  const TemporaryFolder folder;
  const fs::path file = folder.path() / "kernel.o";
  writeFile(file, object);
  runLinker(folder.path() / "kernel.so",
            systemLibraries(folder.path(), target) + std::vector<std::string>{"-shared", "-s", file});
  return readFile(folder.path() / "kernel.so");
}

std::string linkRunner(const Target& target) {
  const TemporaryFolder folder;
  const char* loader = target.architecture == Architecture::X86_64 ? "/lib64/ld-linux-x86-64.so.2"
                                                                   : "/lib/ld-linux-aarch64.so.1";
  const std::vector<std::string> arguments{"-pie",
                                           "-s",
                                           "--entry=hone_runner_start",
                                           "--export-dynamic-symbol=hone_runner_parallel",
                                           "--dynamic-linker",
                                           loader,
                                           writeRuntime(folder.path(), target)};
  runLinker(folder.path() / "runner", arguments + systemLibraries(folder.path(), target));
  return readFile(folder.path() / "runner");
}

}  // namespace hone
