#include "codegen/gpu/opencl.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "support/error.h"

namespace hone {
namespace {

std::string cTypeOf(DType type) {
  if (type == DType::Bool || isFloat(type)) {
    return type == DType::Bool ? "bool" : "float";
  }
  constexpr std::array kBySize{"char", "short", "int", "long"};
  return (isUnsigned(type) ? "u" : "") + std::string(kBySize.at(std::countr_zero<unsigned>(byteSize(type))));
}

std::string literalOf(DType type, Scalar value) {
  if (isFloat(type)) {
    const auto real = static_cast<float>(value.real);
    return std::isfinite(real)
               ? fmt::format(std::signbit(real) ? fmt::runtime("({:#}f)") : fmt::runtime("{:#}f"), real)
               : fmt::format("as_float({:#x}u)", std::bit_cast<uint32_t>(real));
  }
  return type == DType::Int32 && value.integer >= 0
             ? fmt::to_string(value.integer)
             : fmt::format("({}){:#x}ul", cTypeOf(type), static_cast<uint64_t>(value.integer));
}

// Patterns over {a} and {b}.
std::string realPattern(Op op) {
  // clang-format off
  switch (op) {
    case Op::Min: return "{b} < {a} || isnan({b}) ? {b} : {a}";
    case Op::Max: return "{b} > {a} || isnan({b}) ? {b} : {a}";
    case Op::Neg: return "-{a}";
    case Op::Abs: return "fabs({a})";
    case Op::Round: return "rint({a})";
    case Op::ToBits: return "as_uint({a})";
    default: return isUnary(op) ? std::string(spellingOf(op)) + "({a})" : "{a} " + std::string(spellingOf(op)) + " {b}";
  }
  // clang-format on
}

// Signed arithmetic that wraps is undefined in C, so it is done in {U}, an unsigned type of at least 32 bits.
std::string integerPattern(Op op, bool hasSign) {
  const std::string isTrivial = hasSign ? "{b} == 0 || {b} == -1" : "{b} == 0";
  const std::string quotient = isTrivial + " ? ({U}){a} * ({U}){b} : {a} / {b}";
  const std::string remainder = isTrivial + " ? 0 : {a} % {b}";
  const std::string roundsUp = "({a} % {b} != 0 && ({a} < 0) != ({b} < 0))";
  // clang-format off
  switch (op) {
    case Op::Add: case Op::Sub: case Op::Mul: return "({U}){a} " + std::string(spellingOf(op)) + " ({U}){b}";
    case Op::Div: return quotient;
    case Op::Rem: return remainder;
    case Op::FloorDiv: return hasSign ? quotient + " - " + roundsUp : quotient;
    case Op::FloorMod: return hasSign ? remainder + " + (" + roundsUp + " ? {b} : 0)" : remainder;
    case Op::Min: return "{a} < {b} ? {a} : {b}";
    case Op::Max: return "{a} > {b} ? {a} : {b}";
    case Op::And: case Op::BitAnd: return "{a} & {b}";
    case Op::Or: case Op::BitOr: return "{a} | {b}";
    case Op::BitXor: return "{a} ^ {b}";
    case Op::ShiftLeft: return "({U}){b} < {bits} ? ({U}){a} << {b} : 0";
    case Op::ShiftRight: return hasSign ? "{a} >> (({U}){b} < {bits} ? {b} : {bits} - 1)" : "{b} < {bits} ? {a} >> {b} : 0";
    case Op::Eq: case Op::Lt: case Op::Le: return "{a} " + std::string(spellingOf(op)) + " {b}";
    case Op::Not: return "!{a}";
    case Op::Neg: return "-({U}){a}";
    case Op::Abs: return "{a} < 0 ? -({U}){a} : {a}";
    case Op::FromBits: return "as_float({a})";
    default: throw InternalError("'{}' is not defined on a GPU's integers", spellingOf(op));
  }
  // clang-format on
}

class OpenClWriter : public GpuWriter {
 public:
  OpenClWriter() { line("#pragma OPENCL FP_CONTRACT OFF"); }

  NumberedText take() { return std::move(text_); }

  void beginLaunch(const std::string& name, const Launch& launch,
                   std::span<const GpuParameter> parameters) override {
    line("");
    line(fmt::format("/* {}: {} groups */", launch.statement->stage, launch.blocks));
    line(fmt::format("__kernel __attribute__((reqd_work_group_size({}, 1, 1))) void {}(", launch.threads,
                     name));
    for (size_t i = 0; i < parameters.size(); ++i) {
      line(fmt::format("    __global char* memory{0}, long offset{0}{1}", i,
                       i + 1 < parameters.size() ? "," : ") {"));
    }
    ++depth_;
    if (launch.sharedBytes > 0) {
      line(fmt::format("__local float4 staging[{}];", launch.sharedBytes / kGpuVectorBytes));
    }
    for (size_t i = 0; const GpuParameter& parameter : parameters) {
      const Pointer& pointer =
          addBuffer(parameter.name, parameter.type, parameter.isWritten ? "__global" : "__global const");
      line(fmt::format("{0} {1}* restrict {2} = ({0} {1}*)(memory{3} + offset{3});", pointer.space,
                       cTypeOf(pointer.type), pointer.name, i++));
    }
  }
  void endLaunch() override { close(); }
  void beginStatement() override { open_.push_back(statements_++); }
  void endStatement() override { open_.pop_back(); }

  GpuValue constant(DType type, Scalar value) override { return named(type, literalOf(type, value)); }
  GpuValue blockNumber() override { return define(DType::Int32, "get_group_id(0)"); }
  GpuValue threadNumber() override { return define(DType::Int32, "get_local_id(0)"); }

  GpuValue operation(Op op, GpuValue a, GpuValue b) override {
    const std::string pattern = isFloat(a.type) ? realPattern(op) : integerPattern(op, isSigned(a.type));
    return define(resultTypeOf(op, a.type),
                  fmt::format(fmt::runtime(pattern), fmt::arg("a", textOf(a)), fmt::arg("b", textOf(b)),
                              fmt::arg("U", byteSize(a.type) == 8 ? "ulong" : "uint"),
                              fmt::arg("bits", 8 * byteSize(a.type))));
  }
  GpuValue indexOperation(Op op, GpuValue a, GpuValue b) override {
    const bool divides = op == Op::Div || op == Op::Rem;
    return define(a.type, fmt::format("{}{} {} {}", divides ? "(u" + cTypeOf(a.type) + ")" : "", textOf(a),
                                      op == Op::Rem ? "%" : spellingOf(op), textOf(b)));
  }
  GpuValue multiplyAdd(GpuValue a, GpuValue b, GpuValue addend) override {
    return define(a.type, fmt::format("fma({}, {}, {})", textOf(a), textOf(b), textOf(addend)));
  }
  GpuValue convert(GpuValue value, DType type) override {
    if (type == DType::Bool) {
      return define(type, textOf(value) + " != 0");
    }
    return define(type, isFloat(value.type)
                            ? fmt::format("convert_{}_sat_rtz({})", cTypeOf(type), textOf(value))
                            : textOf(value));
  }
  GpuValue select(GpuValue condition, GpuValue then, GpuValue otherwise) override {
    return define(then.type, fmt::format("{} ? {} : {}", textOf(condition), textOf(then), textOf(otherwise)));
  }

  void allocatePrivate(const std::string& name, DType type, int64_t elements) override {
    line(fmt::format("{} {}[{}];", cTypeOf(type), addBuffer(name, type, "__private").name, elements));
  }
  void allocateShared(const std::string& name, DType type, int64_t byteOffset) override {
    line(fmt::format("__local {0}* {1} = (__local {0}*)(staging + {2});", cTypeOf(type),
                     addBuffer(name, type, "__local").name, byteOffset / kGpuVectorBytes));
  }
  std::vector<GpuValue> load(const GpuAccess& access) override {
    const DType type = buffers_.at(access.buffer).type;
    const GpuValue whole = define(type, placeOf(access), access.lanes);
    std::vector<GpuValue> lanes(access.lanes, whole);
    for (int lane = 0; lane < access.lanes && access.lanes > 1; ++lane) {
      lanes[lane] = named(type, fmt::format("{}.s{}", textOf(whole), lane));
    }
    return lanes;
  }
  void store(const GpuAccess& access, std::span<const GpuValue> values) override {
    std::vector<std::string> lanes(values.size());
    std::ranges::transform(values, lanes.begin(), [&](GpuValue value) { return textOf(value); });
    line(lanes.size() == 1 ? fmt::format("{} = {};", placeOf(access), lanes[0])
                           : fmt::format("{} = ({}{})({});", placeOf(access), cTypeOf(values[0].type),
                                         lanes.size(), fmt::join(lanes, ", ")));
  }

  GpuValue beginLoop(const LoopRange& range, DType counter) override {
    const GpuValue value = named(counter, identifierFor(range.variable));
    line(fmt::format("for ({0} {1} = {2}; {1} < {3}; ++{1}) {{", cTypeOf(counter), textOf(value), range.begin,
                     range.end));
    ++depth_;
    return value;
  }
  void endLoop() override { close(); }
  void beginBranch(GpuValue condition) override {
    line(fmt::format("if ({}) {{", textOf(condition)));
    ++depth_;
  }
  void beginOtherwise() override {
    close("} else {");
    ++depth_;
  }
  void endBranch() override { close(); }
  void barrier() override { line("barrier(CLK_LOCAL_MEM_FENCE);"); }

 private:
  struct Pointer {
    std::string name;
    DType type = DType::Float32;
    std::string space;
  };

  void line(const std::string& content) {
    text_.text += std::string(2 * depth_, ' ') + content + "\n";
    text_.statements.push_back(open_.empty() ? NumberedText::kNone : open_.back());
  }

  void close(const std::string& content = "}") {
    --depth_;
    line(content);
  }

  // The number in front keeps a kernel's own names clear of OpenCL's keywords and macros.
  std::string identifierFor(std::string name) {
    std::ranges::replace(name, '.', '_');
    return fmt::format("n{}_{}", identifiers_++, name);
  }

  const Pointer& addBuffer(const std::string& name, DType type, std::string space) {
    return buffers_[name] = {identifierFor(name), type, std::move(space)};
  }

  const std::string& textOf(GpuValue value) const { return values_[value.id]; }

  GpuValue named(DType type, std::string text) {
    values_.push_back(std::move(text));
    return {static_cast<int>(values_.size()) - 1, type};
  }

  GpuValue define(DType type, const std::string& expression, int lanes = 1) {
    const std::string name = fmt::format("v{}", values_.size());
    line(fmt::format("const {}{} {} = {};", cTypeOf(type), lanes > 1 ? fmt::to_string(lanes) : "", name,
                     expression));
    return named(type, name);
  }

  std::string placeOf(const GpuAccess& access) const {
    const Pointer& pointer = buffers_.at(access.buffer);
    const std::string offset = access.offset == 0 ? "" : fmt::format(" + {}", access.offset);
    std::string element =
        fmt::format("{}[{}]", pointer.name,
                    access.index ? textOf(*access.index) + offset : fmt::to_string(access.offset));
    return access.lanes == 1
               ? element
               : fmt::format("*({} {}{}*)&{}", pointer.space, cTypeOf(pointer.type), access.lanes, element);
  }

  NumberedText text_;
  std::vector<std::string> values_;
  std::map<std::string, Pointer> buffers_;
  std::vector<int> open_;
  int statements_ = 0;
  int identifiers_ = 0;
  size_t depth_ = 0;
};

}  // namespace

NumberedText writeOpenCl(const std::function<void(GpuWriter&)>& emit) {
  OpenClWriter writer;
  emit(writer);
  return writer.take();
}

}  // namespace hone
