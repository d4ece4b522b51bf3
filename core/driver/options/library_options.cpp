#include "driver/options/library_options.h"

#include "driver/options/shared_fields.h"

namespace hone {

Fields fieldsOf(LibraryOptions& options) {
  return {
      {.name = "prefix",
       .member = &options.prefix,
       .flag = "--prefix",
       .valueName = "NAME",
       .help = Field::tr("Starts each function's name, so that one program can link several models"),
       .label = Field::tr("Prefix")},
      {.name = "soname",
       .member = &options.soname,
       .flag = "--soname",
       .valueName = "NAME",
       .help = Field::tr("The name that the library will be installed under, as in libnet.so.1"),
       .label = Field::tr("Soname"),
       .unset = Field::tr("None")},
      librarySizeField(options.maxLibraryBytes),
  };
}

}  // namespace hone
