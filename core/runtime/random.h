/* SPDX-License-Identifier: MIT */
#pragma once

#include <stdint.h>

/* The generator is SplitMix64 (Steele, Lea and Flood), whose n-th number follows from a key and n alone: it
   is key + n * kHoneRandomStep, scrambled. Kernels compute the numbers (ops/random.cpp), and this their keys.
 */
static const uint64_t kHoneRandomStep = 0x9e3779b97f4a7c15;
static const uint64_t kHoneRandomFactors[] = {0xbf58476d1ce4e5b9, 0x94d049bb133111eb};
static const int kHoneRandomShifts[] = {30, 27, 31};

/* NOLINTBEGIN(readability-identifier-naming): C has no namespaces. */
static inline uint64_t hone_rt_random_word(uint64_t key, uint64_t n) {
  uint64_t word = key + n * kHoneRandomStep;
  word = (word ^ (word >> kHoneRandomShifts[0])) * kHoneRandomFactors[0];
  word = (word ^ (word >> kHoneRandomShifts[1])) * kHoneRandomFactors[1];
  return word ^ (word >> kHoneRandomShifts[2]);
}

/* The key that a stream gives after `count` others in one run. The first run after seeding is 1. */
static inline uint64_t hone_rt_random_key(uint64_t seed, uint64_t stream, uint64_t run, uint64_t count) {
  const uint64_t ofStream = hone_rt_random_word(hone_rt_random_word(seed, 1), stream);
  return hone_rt_random_word(hone_rt_random_word(ofStream, run), count);
}
/* NOLINTEND(readability-identifier-naming) */
