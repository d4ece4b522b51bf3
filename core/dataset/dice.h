#pragma once

#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <random>

namespace hone {

// Draws that are the same with every standard library, which its distributions are not.
class ProgramDice {
 public:
  explicit ProgramDice(uint64_t seed) : engine_(seed) {}

  int64_t between(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(engine_() % (high - low + 1));
  }
  double fraction() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }
  bool happens(double chance) { return fraction() < chance; }
  // Each doubling is as likely as any other.
  double magnitude(double low, double high) { return low * std::pow(high / low, fraction()); }

  template <typename T>
  T oneOf(std::initializer_list<T> values) {
    return values.begin()[between(0, std::ssize(values) - 1)];
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace hone
