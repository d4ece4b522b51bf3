#include "driver/options/export_options.h"

#include "driver/options/field.h"

namespace hone {

Fields fieldsOf(ExportOptions& options) {
  return {
      {.name = "c_example",
       .member = &options.cExample,
       .flag = "--c-example",
       .help = Field::tr("Also write LIB_example.c, a program that runs the library"),
       .label = Field::tr("Also write a C example")},
      {.name = "python_loader",
       .member = &options.pythonLoader,
       .flag = "--python-loader",
       .help = Field::tr("Also write LIB_loader.py, which runs the library on NumPy arrays"),
       .label = Field::tr("Also write a Python loader")},
      {.name = "check",
       .member = &options.check,
       .flag = "--check",
       .help =
           Field::tr("First compare the library with the unoptimised graph, and time it. This machine must "
                     "be able to run it"),
       .label = Field::tr("Check and time it first")},
  };
}

}  // namespace hone
