/* SPDX-License-Identifier: MIT */
#include "runtime/error.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* A key rather than _Thread_local, which would make the library depend on the dynamic loader. */
static pthread_key_t errorKey;
static int hasErrorKey;

__attribute__((constructor)) static void onLoad(void) {
  hasErrorKey = pthread_key_create(&errorKey, free) == 0;
}

__attribute__((destructor)) static void onUnload(void) {
  if (hasErrorKey) {
    free(pthread_getspecific(errorKey));
    pthread_key_delete(errorKey);
    hasErrorKey = 0;
  }
}

int hone_rt_fail(const char* format, ...) {
  char* message = hasErrorKey ? pthread_getspecific(errorKey) : NULL;
  if (hasErrorKey && message == NULL) {
    message = malloc(kHoneErrorBytes);
    pthread_setspecific(errorKey, message);
  }
  if (message != NULL) {
    va_list values;
    va_start(values, format);
    (void)vsnprintf(message, kHoneErrorBytes, format, values);
    va_end(values);
  }
  return 1;
}

const char* hone_rt_last_error(void) {
  const char* message = hasErrorKey ? pthread_getspecific(errorKey) : NULL;
  return message != NULL ? message : "";
}
