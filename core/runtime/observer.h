/* SPDX-License-Identifier: MIT */
#pragma once

#include <stdint.h>

/* Raised whenever what follows changes. A library's description gives its own, as "observer". */
enum { kHoneObserverVersion = 2 };

/* The start of every session, where Hone's own tools watch a run kernel by kernel. It is no part of the C
   interface. While `notify` is null, a call pays for one test. */
struct hone_observer {
  /* Called with 0 and NULL before the first kernel, and after each with its result and its place among the
     description's "calls", counted from 1. Branches and empty results skip calls, and loops repeat them.
     `symbols` are the call's values for those in its kernel's "flops_formula", and mean nothing otherwise. */
  void (*notify)(void* state, int64_t finishedCall, void* result, const int64_t* symbols);
  void* state;
  int64_t readsResults; /* Otherwise a GPU's are not copied back for it. */
};
