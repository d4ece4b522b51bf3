#include "fuzz/fuzz.h"
#include "kernel/in_bounds.h"
#include "kernel/text.h"
#include "support/error.h"

void hone::fuzz::read(std::string_view bytes) {
  const Kernel kernel = parseKernel(bytes);
  checkInBounds(kernel);
  // Records are filed under this text, and workers are sent it.
  const std::string text = toText(kernel);
  try {
    parseKernel(text);
  } catch (const UserError& error) {
    throw InternalError("{}, in a kernel's own text:\n{}", error.what(), text);
  }
}
