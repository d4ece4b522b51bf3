#pragma once

// Puts a file's bytes between NAMEBegin and NAMEEnd. The source must be listed with CMake's hone_embed.
#define HONE_EMBED(name, file)                                                                     \
  asm(".pushsection .rodata\n" #name "Begin: .incbin \"" file "\"\n" #name "End:\n.popsection\n"); \
  extern "C" __attribute__((visibility("hidden"))) const char name##Begin[], name##End[];
