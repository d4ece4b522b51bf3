/* SPDX-License-Identifier: MIT */
#include "runtime/quota.h"

#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { kPathBytes = 4096, kListBytes = 8192, kValueBytes = 64, kMaxDigits = 18 };

/* A file that cannot be read is empty. */
static void readText(const char* folder, const char* name, char* text, size_t size) {
  char path[kPathBytes + kValueBytes];
  (void)snprintf(path, sizeof path, "%s/%s", folder, name);
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  const ssize_t length = file < 0 ? 0 : read(file, text, size - 1);
  text[length > 0 ? length : 0] = '\0';
  if (file >= 0) {
    close(file);
  }
}

/* 0 for "max" and "-1", which mean no limit. Not strtoll: newer C libraries give it another symbol, and the
   runtime is linked against a fixed list. */
static int64_t numberAt(const char* text) {
  int64_t number = 0;
  for (int i = 0; i < kMaxDigits && text[i] >= '0' && text[i] <= '9'; ++i) {
    number = number * 10 + (text[i] - '0');
  }
  return number;
}

static int limitByGroup(const char* folder, int isVersion2, int cores) {
  char text[kValueBytes];
  readText(folder, isVersion2 ? "cpu.max" : "cpu.cfs_quota_us", text, sizeof text);
  const int64_t quota = numberAt(text);
  if (quota == 0) {
    return cores;
  }
  if (!isVersion2) {
    readText(folder, "cpu.cfs_period_us", text, sizeof text);
  }
  const char* space = strchr(text, ' ');
  const int64_t period = numberAt(space != NULL ? space + 1 : text);
  return period != 0 && quota / period < cores ? (int)((quota + period - 1) / period) : cores;
}

/* A container may see its own group at the top and the host's path in its list, so the walk goes on past
   folders that do not exist. */
static int limitByAncestors(const char* root, const char* group, int isVersion2, int cores) {
  char folder[kPathBytes];
  const int length =
      snprintf(folder, sizeof folder, "%s/sys/fs/cgroup%s%s/", root, isVersion2 ? "" : "/cpu", group);
  if (length < 0 || length >= kPathBytes) {
    return cores;
  }
  const char* top = folder + length - strlen(group) - 1;
  for (char* end = folder + length; end >= top; --end) {
    if (*end == '/') {
      *end = '\0';
      cores = limitByGroup(folder, isVersion2, cores);
    }
  }
  return cores;
}

static int listsCpu(const char* controllers) {
  char padded[kPathBytes];
  (void)snprintf(padded, sizeof padded, ",%s,", controllers);
  return strstr(padded, ",cpu,") != NULL;
}

int hone_rt_cores_within_quota(const char* root, int cores) {
  char list[kListBytes];
  readText(root, "proc/self/cgroup", list, sizeof list);
  /* Each line is "number:controllers:path". Version 2 lists no controllers. */
  for (char *line = list, *end = NULL; (end = strchr(line, '\n')) != NULL; line = end + 1) {
    *end = '\0';
    char* controllers = strchr(line, ':');
    char* group = controllers != NULL ? strchr(++controllers, ':') : NULL;
    if (group != NULL) {
      *group++ = '\0';
      if (*controllers == '\0' || listsCpu(controllers)) {
        cores = limitByAncestors(root, group, *controllers == '\0', cores);
      }
    }
  }
  return cores;
}
