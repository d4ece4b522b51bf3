/* SPDX-License-Identifier: MIT */
#include "runtime/cpu.h"

#include <string.h>

#ifdef __x86_64__

#include <cpuid.h>

enum { kEax = 0, kEbx = 1, kEcx = 2, kOsSavesState = 27, kYmmState = 0x6, kZmmState = 0xe6 };

struct Feature {
  const char* name;
  unsigned leaf;
  unsigned reg;
  unsigned bit;
  unsigned state; /* The registers that the system must save for it. */
  unsigned subleaf;
};

static const struct Feature kFeatures[] = {
    {"sse3", 1, kEcx, 0, 0},
    {"ssse3", 1, kEcx, 9, 0},
    {"sse4.1", 1, kEcx, 19, 0},
    {"sse4.2", 1, kEcx, 20, 0},
    {"avx", 1, kEcx, 28, kYmmState},
    {"fma", 1, kEcx, 12, kYmmState},
    {"f16c", 1, kEcx, 29, kYmmState},
    {"avx2", 7, kEbx, 5, kYmmState},
    {"avx512f", 7, kEbx, 16, kZmmState},
    {"avx512dq", 7, kEbx, 17, kZmmState},
    {"avx512bw", 7, kEbx, 30, kZmmState},
    {"avx512vl", 7, kEbx, 31, kZmmState},
    {"avx512vnni", 7, kEcx, 11, kZmmState},
    {"avxvnni", 7, kEax, 4, kYmmState, 1},
    {"avx512bf16", 7, kEax, 5, kZmmState, 1},
};

static unsigned cpuidBit(unsigned leaf, unsigned subleaf, unsigned reg, unsigned bit) {
  unsigned values[4] = {0};
  __get_cpuid_count(leaf, subleaf, &values[0], &values[1], &values[2], &values[3]);
  return values[reg] >> bit & 1;
}

static int isPresent(const struct Feature* feature) {
  unsigned saved = 0;
  if (cpuidBit(1, 0, kEcx, kOsSavesState) != 0) {
    __asm__ volatile("xgetbv" : "=a"(saved) : "c"(0) : "edx");
  }
  return cpuidBit(feature->leaf, feature->subleaf, feature->reg, feature->bit) != 0 &&
         (saved & feature->state) == feature->state;
}

#else

#include <sys/auxv.h>

struct Feature {
  const char* name;
  unsigned long word; /* Of the auxiliary vector. */
  unsigned long mask;
};

/* Otherwise, code for AArch64 keeps to the base instruction set, which includes NEON. */
static const struct Feature kFeatures[] = {
    {"dotprod", AT_HWCAP, HWCAP_ASIMDDP},
    {"i8mm", AT_HWCAP2, HWCAP2_I8MM},
    {"bf16", AT_HWCAP2, HWCAP2_BF16},
};

static int isPresent(const struct Feature* feature) {
  return (getauxval(feature->word) & feature->mask) != 0;
}

#endif

int hone_rt_cpu_has(const char* feature) {
  for (size_t i = 0; i < sizeof kFeatures / sizeof kFeatures[0]; ++i) {
    if (strcmp(kFeatures[i].name, feature) == 0) {
      return isPresent(&kFeatures[i]);
    }
  }
  return -1;
}
