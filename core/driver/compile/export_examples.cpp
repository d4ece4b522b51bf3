#include "driver/compile/export_examples.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "driver/compile/embedded/python_loader.h"
#include "driver/project/export_command.h"
#include "plan/type_text.h"
#include "support/error.h"
#include "support/file_kind.h"

namespace hone {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kCExample =
    R"(// Runs the compiled model once, and prints the first values of each output. In this folder:
//
//   cc {source} {library} -o example && {preload}./example
#include <stdio.h>
#include <stdlib.h>

#include "{header}"

enum {{ kInputs = {inputCount}, kOutputs = {outputCount}, kValuesShown = 5 }};

// Returns how many of the tensor's values to show.
static int printShape(const hone_tensor *tensor) {{
  int64_t count = 1;
  putchar('[');
  for (int axis = 0; axis < tensor->rank; ++axis) {{
    printf("%s%lld", axis == 0 ? "" : ", ", (long long)tensor->shape[axis]);
    count *= tensor->shape[axis];
  }}
  fputs("]:", stdout);
  return count < kValuesShown ? (int)count : kValuesShown;
}}

int main(void) {{
  hone_session *session = {prefix}_create(0);
  if (session == NULL) {{
    fprintf(stderr, "%s\n", {prefix}_last_error());
    return 1;
  }}

  // Dense and row-major. Put your own values in place of the zeros.
  // Where the model leaves a dimension open, the shape here has its typical size; each run may have another.
  hone_tensor inputs[kInputs + 1];
{inputs}
  // The outputs point into the session, and last until its next run.
  hone_tensor outputs[kOutputs];
  const int status = {prefix}_run(session, inputs, kInputs, outputs, kOutputs);
  if (status != 0) {{
    fprintf(stderr, "%s\n", {prefix}_last_error());
  }} else {{
{outputs}  }}

  for (int i = 0; i < kInputs; ++i) {{
    free(inputs[i].data);
  }}
  {prefix}_destroy(session);
  return status;
}}
)";

constexpr std::string_view kCInput = R"(  // {name} {type}
  static const int64_t shape{position}[] = {{{shape}}};
  inputs[{position}] = (hone_tensor){{calloc({count}, sizeof({element})), {dtype}, {rank}, shape{position}}};
)";

constexpr std::string_view kCOutput = R"(    fputs({name} " {dtypeName}", stdout);
    for (int i = 0, shown = printShape(&outputs[{position}]); i < shown; ++i) {{
      printf(" {format}", ({wide})((const {element} *)outputs[{position}].data)[i]);
    }}
    putchar('\n');
)";

// Octal escapes end after three digits, whatever follows. A question mark could start a trigraph.
std::string cLiteral(std::string_view text) {
  std::string literal = "\"";
  for (unsigned char c : text) {
    const bool isPlain = c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '?';
    literal += isPlain ? std::string(1, static_cast<char>(c)) : fmt::format("\\{:03o}", c);
  }
  return literal + '"';
}

// C has no portable floats of 16 bits, so the example keeps their bits in integers.
std::string cType(DType type) {
  if (type == DType::Float32 || type == DType::Float64) {
    return type == DType::Float32 ? "float" : "double";
  }
  return fmt::format("{}int{}_t", isSigned(type) ? "" : "u", byteSize(type) * 8);
}

// printf's conversion, and the type that it takes.
std::pair<const char*, const char*> printedAs(DType type) {
  if (isHalfFloat(type) || type == DType::UInt64) {
    return {isHalfFloat(type) ? "0x%04llx" : "%llu", "unsigned long long"};
  }
  return isFloat(type) ? std::pair<const char*, const char*>("%.7g", "double")
                       : std::pair<const char*, const char*>("%lld", "long long");
}

std::string portsCode(std::string_view pattern, const std::vector<NamedType>& ports) {
  std::string code;
  for (int position = 0; const NamedType& port : ports) {
    const TensorType type = typicalType(port);
    const auto [format, wide] = printedAs(type.dtype);
    code += fmt::format(
        fmt::runtime(pattern), fmt::arg("name", cLiteral(port.name)),
        fmt::arg("type", typeText(port.type, {})), fmt::arg("position", position++),
        fmt::arg("count", type.elementCount()),
        fmt::arg("shape", type.rank() == 0 ? "0" : fmt::format("{}", fmt::join(type.extents(), ", "))),
        fmt::arg("element", cType(type.dtype)), fmt::arg("dtype", onnxCodeOf(type.dtype)),
        fmt::arg("dtypeName", nameOf(type.dtype)), fmt::arg("rank", type.rank()), fmt::arg("format", format),
        fmt::arg("wide", wide));
  }
  return code;
}

}  // namespace

fs::path cExamplePath(const fs::path& library) {
  return library.parent_path() / (library.stem().string() + "_example.c");
}

fs::path pythonLoaderPath(const fs::path& library) {
  // `import` takes only an identifier, which may have letters of any script.
  std::string name = library.stem().string();
  std::ranges::replace_if(name, [](unsigned char c) { return c < 0x80 && std::isalnum(c) == 0; }, '_');
  const bool startsWithDigit = std::isdigit(static_cast<unsigned char>(name[0])) != 0;
  return library.parent_path() / fmt::format("{}{}_loader.py", startsWithDigit ? "_" : "", name);
}

std::string cExampleText(const LibraryDescription& description, const fs::path& library,
                         const std::string& prefix, const std::string& soname) {
  const std::string name = library.filename().string();
  if (name.find("??") != std::string::npos ||
      std::ranges::any_of(name, [](unsigned char c) { return c < ' ' || c == '"' || c == '\\'; })) {
    throw UserError(
        "C cannot include a header whose name has a double quote, a backslash, '?\?' or a line break; give "
        "the library another name");
  }
  // With a soname, the program looks for the library only where it will be installed.
  const std::string preload = soname.empty() ? "" : "LD_PRELOAD=" + shellWord("./" + name) + " ";
  return withChecksum(
      "//", fmt::format(fmt::runtime(kCExample), fmt::arg("prefix", prefix), fmt::arg("preload", preload),
                        fmt::arg("source", shellWord("./" + cExamplePath(library).filename().string())),
                        fmt::arg("library", shellWord("./" + name)),
                        fmt::arg("header", library.filename().replace_extension(".h").string()),
                        fmt::arg("inputCount", description.inputs.size()),
                        fmt::arg("outputCount", description.outputs.size()),
                        fmt::arg("inputs", portsCode(kCInput, description.inputs)),
                        fmt::arg("outputs", portsCode(kCOutput, description.outputs))));
}

std::string pythonLoaderText(const fs::path& library, const std::string& prefix) {
  // A JSON string is a Python one, as long as nothing is escaped as a surrogate pair.
  const std::string name = nlohmann::json(library.filename().string())
                               .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  std::string text(pythonLoaderSource());
  const auto fillIn = [&](std::string_view placeholder, const std::string& value) {
    text.replace(text.find(placeholder), placeholder.size(), value);
  };
  // The file's name goes in last, as it may hold anything.
  fillIn(R"(PREFIX = "hone")", fmt::format(R"(PREFIX = "{}")", prefix));
  fillIn(R"("model.so")", name);
  return withChecksum("#", text);
}

}  // namespace hone
