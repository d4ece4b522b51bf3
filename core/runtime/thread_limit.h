/* SPDX-License-Identifier: MIT */
#pragma once

/* The most that hone_create takes, and so the most that Hone's own options take. */
enum { kHoneMostThreads = 1024 };
