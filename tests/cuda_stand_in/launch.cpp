#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <stdexcept>

#include "tests/cuda_stand_in/ptx.h"

namespace ptx {
namespace {

__extension__ using Wide = __int128;

constexpr uint64_t kLocalWindow = uint64_t{1} << 62;  // Where local memory lies among generic addresses.
constexpr auto kUnwritten = std::byte{0xff};

// Registers may hold anything above their width, so each read extends what its type covers.
Wide integerOf(uint64_t bits, Type type) {
  const int spare = 64 - type.bits;
  return type.kind == 's' ? Wide{static_cast<int64_t>(bits << spare) >> spare} : Wide{bits << spare >> spare};
}

float realOf(uint64_t bits) { return std::bit_cast<float>(static_cast<uint32_t>(bits)); }
uint64_t bitsOf(float value) { return std::bit_cast<uint32_t>(value); }

template <typename Number>
bool compare(Modifier how, Number a, Number b) {
  const bool isOrdered = a <= b || b <= a;
  const auto code = static_cast<int>(how) - static_cast<int>(Modifier::Eq);
  const std::array outcomes{a == b, isOrdered && a != b, a<b, a <= b, a> b, a >= b};
  if (how == Modifier::Num || how == Modifier::Nan) {
    return isOrdered == (how == Modifier::Num);
  }
  return outcomes.at(code % outcomes.size()) || (how >= Modifier::Equ && !isOrdered);
}

uint64_t convert(const Instruction& cvt, uint64_t bits) {
  if (cvt.sourceType.kind != 'f') {
    const Wide value = integerOf(bits, cvt.sourceType);
    return cvt.type.kind == 'f' ? bitsOf(static_cast<float>(value))
                                : static_cast<uint64_t>(integerOf(value, cvt.type));
  }
  const float real = realOf(bits);
  const float whole = cvt.modifier == Modifier::Rni   ? std::nearbyint(real)
                      : cvt.modifier == Modifier::Rmi ? std::floor(real)
                      : cvt.modifier == Modifier::Rpi ? std::ceil(real)
                                                      : std::trunc(real);
  if (cvt.type.kind == 'f') {
    return bitsOf(whole);
  }
  const Wide end = Wide{1} << (cvt.type.bits - (cvt.type.kind == 's' ? 1 : 0));
  const auto value = static_cast<Wide>(std::isnan(whole) ? 0 : std::clamp(whole, -0x1p100F, 0x1p100F));
  return static_cast<uint64_t>(std::clamp<Wide>(value, cvt.type.kind == 's' ? -end : 0, end - 1));
}

float realResult(Opcode opcode, float a, float b, float c) {
  // clang-format off
  switch (opcode) {
    case Opcode::Fma: return std::fma(a, b, c);
    case Opcode::Add: return a + b;
    case Opcode::Sub: return a - b;
    case Opcode::Mul: return a * b;
    case Opcode::Div: return a / b;
    case Opcode::Rcp: return 1 / a;
    case Opcode::Sqrt: return std::sqrt(a);
    case Opcode::Min: return std::fmin(a, b);
    case Opcode::Max: return std::fmax(a, b);
    case Opcode::Neg: return -a;
    case Opcode::Abs: return std::abs(a);
    default: throw std::runtime_error("the stand-in lacks an operation on floats");
  }
  // clang-format on
}

uint64_t permuted(uint64_t bytes, uint64_t selectors) {
  uint64_t result = 0;
  for (int byte = 0; byte < 4; ++byte, selectors >>= 4) {
    const uint64_t chosen = bytes >> (8 * (selectors & 7)) & 0xff;
    result |= ((selectors & 8) == 0 ? chosen : (chosen >> 7) * 0xff) << (8 * byte);
  }
  return result;
}

Wide integerResult(const Instruction& instruction, const std::array<uint64_t, 4>& in) {
  const Type type = instruction.type;
  const Wide a = integerOf(in[0], type);
  const Wide b = integerOf(in[1], type);
  const auto count = [&](size_t operand) { return static_cast<int>(std::min<uint32_t>(in.at(operand), 64)); };
  const auto product = [&] {
    Wide whole = 0;
    __builtin_mul_overflow(a, b, &whole);  // Its low 128 bits are all that is needed.
    return whole >> (instruction.modifier == Modifier::Hi ? type.bits : 0);
  };
  // clang-format off
  switch (instruction.opcode) {
    case Opcode::Add: return a + b;
    case Opcode::Sub: return a - b;
    case Opcode::Mul: return product();
    case Opcode::Mad: return product() + in[2];
    case Opcode::Div: return b == 0 ? -1 : a / b;
    case Opcode::Rem: return b == 0 ? -1 : a % b;
    case Opcode::Min: return std::min(a, b);
    case Opcode::Max: return std::max(a, b);
    case Opcode::Neg: return -a;
    case Opcode::Abs: return a < 0 ? -a : a;
    case Opcode::And: return a & b;
    case Opcode::Or: return a | b;
    case Opcode::Xor: return a ^ b;
    case Opcode::Not: return ~a;
    case Opcode::Shl: return count(1) == 64 ? 0 : in[0] << count(1);
    case Opcode::Shr: return a >> count(1);
    case Opcode::Prmt: return permuted(static_cast<uint64_t>(a | b << 32), in[2]);
    case Opcode::Bfe: return integerOf(static_cast<uint64_t>(a >> count(1)), {type.kind, count(2)});
    case Opcode::Bfi: {
      const Wide field = ((Wide{1} << count(3)) - 1) << count(2);
      return (b & ~field) | (a << count(2) & field);
    }
    default: throw std::runtime_error("the stand-in lacks an operation on integers");
  }
  // clang-format on
}

struct Thread {
  std::vector<uint64_t> registers;
  std::vector<std::byte> local;
  size_t next = 0;
};

struct Block {
  const Function& function;
  std::span<const uint64_t> parameters;
  const std::function<bool(uint64_t, size_t)>& isAllocated;
  std::vector<std::byte> shared;

  std::byte* memoryAt(Modifier space, uint64_t address, size_t bytes, Thread& thread) {
    if (space == Modifier::None && address >= kLocalWindow) {
      return memoryAt(Modifier::Local, address - kLocalWindow, bytes, thread);
    }
    const bool isOnChip = space == Modifier::Shared || space == Modifier::Local;
    std::vector<std::byte>& own = space == Modifier::Shared ? shared : thread.local;
    if (address % bytes != 0 ||
        !(isOnChip ? address < own.size() && address + bytes <= own.size() : isAllocated(address, bytes))) {
      throw std::runtime_error("an access is misaligned or out of bounds");
    }
    return isOnChip ? &own[address] : std::bit_cast<std::byte*>(address);
  }

  void access(const Instruction& instruction, Thread& thread) {
    const bool isLoad = instruction.opcode == Opcode::Ld;
    const uint64_t address =
        thread.registers[instruction.operands[isLoad ? instruction.lanes : 0]] + instruction.offset;
    if (instruction.modifier == Modifier::Param) {
      thread.registers[instruction.operands[0]] = parameters[address / sizeof(uint64_t)];
      return;
    }
    const size_t size = instruction.type.bits / 8;
    std::byte* memory = memoryAt(instruction.modifier, address, size * instruction.lanes, thread);
    for (int lane = 0; lane < instruction.lanes; ++lane, memory += size) {
      uint64_t& value = thread.registers[instruction.operands[isLoad ? lane : lane + 1]];
      std::memcpy(isLoad ? static_cast<void*>(&value) : memory, isLoad ? static_cast<void*>(memory) : &value,
                  size);
      value = isLoad ? static_cast<uint64_t>(integerOf(value, instruction.type)) : value;
    }
  }

  static void move(const Instruction& mov, std::vector<uint64_t>& registers) {
    const int bits = mov.type.bits / mov.lanes;
    const uint64_t whole = registers[mov.operands.back()];
    uint64_t packed = 0;
    for (int lane = 0; lane < mov.lanes; ++lane) {
      if (mov.packs) {
        packed |= static_cast<uint64_t>(integerOf(registers[mov.operands[lane + 1]], {'u', bits}))
                  << (lane * bits);
      } else {
        registers[mov.operands[lane]] = whole >> (lane * bits);
      }
    }
    registers[mov.operands[0]] = mov.packs ? packed : registers[mov.operands[0]];
  }

  static uint64_t resultOf(const Instruction& instruction, const std::vector<uint64_t>& registers) {
    std::array<uint64_t, 4> in{};
    for (size_t i = 1; i < instruction.operands.size(); ++i) {
      in[i - 1] = registers[instruction.operands[i]];
    }
    const Type type = instruction.type;
    switch (instruction.opcode) {
      case Opcode::Selp:
        return (in[2] & 1) != 0 ? in[0] : in[1];
      case Opcode::Setp:
        return (type.kind == 'f'
                    ? compare(instruction.modifier, realOf(in[0]), realOf(in[1]))
                    : compare(instruction.modifier, integerOf(in[0], type), integerOf(in[1], type)))
                   ? 1
                   : 0;
      case Opcode::Cvt:
        return convert(instruction, in[0]);
      case Opcode::Cvta:
        return in[0] ^ (instruction.modifier == Modifier::Local ? kLocalWindow : 0);  // To or from.
      default:
        return type.kind == 'f'
                   ? bitsOf(realResult(instruction.opcode, realOf(in[0]), realOf(in[1]), realOf(in[2])))
                   : static_cast<uint64_t>(integerResult(instruction, in));
    }
  }

  // Returns the barrier that it has come to, or null once it has ended.
  const Instruction* run(Thread& thread) {
    for (;;) {
      const Instruction& instruction = function.code.at(thread.next++);
      if (instruction.guard >= 0 &&
          ((thread.registers[instruction.guard] & 1) == 0) != instruction.guardIsNegated) {
        continue;
      }
      switch (instruction.opcode) {
        case Opcode::Ret:
          return nullptr;
        case Opcode::Bar:
          return &instruction;
        case Opcode::Bra:
          thread.next = instruction.offset;
          break;
        case Opcode::Ld:
        case Opcode::St:
          access(instruction, thread);
          break;
        case Opcode::Mov:
          move(instruction, thread.registers);
          break;
        default:
          thread.registers[instruction.operands[0]] = resultOf(instruction, thread.registers);
      }
    }
  }
};

}  // namespace

void launch(const Function& function, unsigned blocks, unsigned threadCount,
            std::span<const uint64_t> parameters, const std::function<bool(uint64_t, size_t)>& isAllocated) {
  std::vector<Thread> threads(threadCount);
  for (unsigned number = 0; number < blocks; ++number) {
    Block block{function, parameters, isAllocated, std::vector(function.sharedBytes, kUnwritten)};
    // A missing barrier shows when the reader happens to go first, so the blocks differ in their order.
    for (unsigned i = 0; i < threadCount; ++i) {
      Thread& thread = threads[i];
      thread.registers = function.registers;
      thread.registers[kThreadRegister] = number % 2 == 0 ? i : threadCount - 1 - i;
      thread.registers[kBlockRegister] = number;
      thread.local.assign(function.localBytes, kUnwritten);
      thread.next = 0;
    }
    for (bool goesOn = true; goesOn;) {
      const Instruction* barrier = block.run(threads[0]);
      for (Thread& thread : std::span(threads).subspan(1)) {
        if (block.run(thread) != barrier) {
          throw std::runtime_error("the threads of a block do not meet at the same barrier");
        }
      }
      goesOn = barrier != nullptr;
    }
  }
}

}  // namespace ptx
