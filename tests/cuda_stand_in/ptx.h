#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

// An interpreter for the PTX that Hone writes, after NVIDIA's "Parallel Thread Execution ISA". It shares no
// code with Hone. Whatever it does not know is an error, as is an access that is misaligned or out of bounds.
namespace ptx {

struct Type {
  char kind = 'b';  // b, u, s, f, or p for a predicate.
  int bits = 32;
};

enum class Opcode : uint8_t {
  Abs,
  Add,
  And,
  Bar,
  Bfe,
  Bfi,
  Bra,
  Cvt,
  Cvta,
  Div,
  Fma,
  Ld,
  Mad,
  Max,
  Min,
  Mov,
  Mul,
  Neg,
  Not,
  Or,
  Prmt,
  Rcp,
  Rem,
  Ret,
  Selp,
  Setp,
  Shl,
  Shr,
  Sqrt,
  St,
  Sub,
  Xor,
};

// In the order of their names in the parser.
enum class Modifier : uint8_t {
  None,
  Lo,
  Hi,
  Wide,
  Rn,
  Rni,
  Rzi,
  Rmi,
  Rpi,
  Eq,
  Ne,
  Lt,
  Le,
  Gt,
  Ge,
  Equ,
  Neu,
  Ltu,
  Leu,
  Gtu,
  Geu,
  Num,
  Nan,
  Param,
  Global,
  Shared,
  Local,
};

struct Instruction {
  Opcode opcode = Opcode::Ret;
  Modifier modifier = Modifier::None;
  Type type;
  Type sourceType;  // Of a conversion.
  int guard = -1;
  bool guardIsNegated = false;
  int lanes = 1;              // How many operands stand in braces.
  bool packs = false;         // Whether those are the source of a `mov`.
  int64_t offset = 0;         // Of an address, or the place that a branch goes to.
  std::vector<int> operands;  // Registers. Constants have some too.
};

enum SpecialRegister : uint8_t { kThreadRegister, kBlockRegister, kSpecialRegisters };

struct Function {
  std::vector<Instruction> code;
  std::vector<uint64_t> registers = std::vector<uint64_t>(kSpecialRegisters);  // Their first values.
  size_t parameters = 0;
  size_t sharedBytes = 0;
  size_t localBytes = 0;
  unsigned maxThreads = 1024;
};

// These two throw std::runtime_error.
std::map<std::string, Function> parse(const std::string& text);
void launch(const Function& function, unsigned blocks, unsigned threads, std::span<const uint64_t> parameters,
            const std::function<bool(uint64_t address, size_t bytes)>& isAllocated);

}  // namespace ptx
