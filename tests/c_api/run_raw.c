/* Runs a library once: its one input comes from standard input, and its first output goes to standard output.
   The arguments are the input's dimensions. */
#include <stdio.h>
#include <stdlib.h>

#include "model.h"

enum { kMostRank = 8, kDecimal = 10 };

int main(int count, char** arguments) {
  int64_t shape[kMostRank];
  size_t elements = 1;
  for (int i = 1; i < count; ++i) {
    elements *= shape[i - 1] = strtol(arguments[i], NULL, kDecimal);
  }
  const hone_tensor input = {malloc(elements * sizeof(float)), 1, count - 1, shape};
  hone_tensor output;
  hone_session* session = hone_create(2);
  const int failed = session == NULL || fread(input.data, sizeof(float), elements, stdin) != elements ||
                     hone_run(session, &input, 1, &output, 1) != 0;
  free(input.data);
  if (failed) {
    fputs(hone_last_error(), stderr);
    return 1;
  }
  elements = 1;
  for (int i = 0; i < output.rank; ++i) {
    elements *= output.shape[i];
  }
  return fwrite(output.data, sizeof(float), elements, stdout) != elements;
}
