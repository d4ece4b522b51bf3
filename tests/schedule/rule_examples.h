#pragma once

#include <array>

namespace hone {

// A small kernel of odd sizes for which a rule has all of its decisions.
struct RuleExample {
  const char* name;
  const char* sketches;  // With 16 registers of 8 floats, the default's first and the rest by name.
  const char* kernel;
};

inline constexpr auto kRuleExamples = std::to_array<RuleExample>({
    {"product", "direct", R"(kernel 1
input a: f32[33, 70]
weight b: f32[70, 100]
p[i: 33, j: 100] = sum(k: 70) a[i, k] * b[k, j]
out[i: 33, j: 100] = max(p[i, j], 0.0))"},
    {"product of inputs", "direct", R"(kernel 1
input a: f32[33, 70]
input b: f32[70, 100]
out[i: 33, j: 100] = sum(k: 70) a[i, k] * b[k, j])"},
    {"product of stages", "direct", R"(kernel 1
input a: f32[2, 19, 66]
input b: f32[2, 27, 66]
s[n: 2, i: 19, k: 66] = a[n, i, k] * 0.5
t[n: 2, k: 66, j: 27] = b[n, j, k] + 0.25
p[n: 2, i: 19, j: 27] = sum(k: 66) s[n, i, k] * t[n, k, j]
out[n: 2, i: 19, j: 27] = -p[n, i, j])"},
    {"strided convolution", "merged direct", R"(kernel 1
input a: f32[1, 9, 13, 3]
weight w: f32[37, 3, 3, 3]
pad[n: 1, y: 11, x: 15, c: 3] = select(1 <= y && y < 10 && 1 <= x && x < 14, a[n, y - 1, x - 1, c], 0.0)
conv[n: 1, y: 5, x: 7, k: 37] = sum(r: 3, s: 3, c: 3) pad[n, y * 2 + r, x * 2 + s, c] * w[k, c, r, s]
out[n: 1, y: 5, x: 7, k: 37] = max(conv[n, y, x, k], 0.0))"},
    {"pointwise convolution", "merged direct", R"(kernel 1
input a: f32[2, 5, 7, 67]
weight w: f32[35, 67, 1, 1]
out[n: 2, y: 5, x: 7, k: 35] = sum(r: 1, s: 1, c: 67) a[n, y + r, x + s, c] * w[k, c, r, s])"},
    {"Winograd", "winograd4 winograd2", R"(kernel 1
input a: f32[1, 12, 17, 64]
weight w: f32[27, 64, 3, 3]
pad[n: 1, y: 14, x: 19, c: 64] = select(1 <= y && y < 13 && 1 <= x && x < 18, a[n, y - 1, x - 1, c], 0.0)
out[n: 1, y: 12, x: 17, k: 27] = sum(r: 3, s: 3, c: 64) pad[n, y + r, x + s, c] * w[k, c, r, s])"},
    {"Winograd on a large map", "winograd4 direct merged winograd6", R"(kernel 1
input a: f32[1, 32, 31, 7]
weight w: f32[16, 7, 3, 3]
conv[n: 1, y: 30, x: 29, k: 16] = sum(r: 3, s: 3, c: 7) a[n, y + r, x + s, c] * w[k, c, r, s]
out[n: 1, y: 30, x: 29, k: 16] = max(conv[n, y, x, k], 0.0))"},
    {"pool", "direct", R"(kernel 1
input a: f32[1, 12, 14, 21]
pad[n: 1, y: 13, x: 15, c: 21] = select(1 <= y && 1 <= x, a[n, y - 1, x - 1, c], -inf)
out[n: 1, y: 6, x: 7, c: 21] = max(r: 3, s: 3) pad[n, y * 2 + r, x * 2 + s, c])"},
    {"grouped convolution", "direct merged", R"(kernel 1
input a: f32[1, 7, 9, 12]
weight w: f32[24, 4, 3, 3]
out[n: 1, y: 5, x: 7, k: 24] = sum(r: 3, s: 3, c: 4) a[n, y + r, x + s, k // 8 * 4 + c] * w[k, c, r, s])"},
    {"dilated Winograd", "winograd4 winograd2", R"(kernel 1
input a: f32[1, 19, 20, 48]
weight w: f32[16, 48, 3, 3]
out[n: 1, y: 15, x: 16, k: 16] = sum(r: 3, s: 3, c: 48) a[n, y + r * 2, x + s * 2, c] * w[k, c, r, s])"},
    {"Winograd and pool", "winograd4 winograd2", R"(kernel 1
input a: f32[1, 14, 17, 48]
weight w: f32[19, 48, 3, 3]
conv[n: 1, y: 12, x: 15, k: 19] = sum(r: 3, s: 3, c: 48) a[n, y + r, x + s, c] * w[k, c, r, s]
relu[n: 1, y: 12, x: 15, k: 19] = max(conv[n, y, x, k], 0.0)
out[n: 1, y: 6, x: 7, c: 19] = max(r: 2, s: 2) relu[n, y * 2 + r, x * 2 + s, c])"},
    {"chain", "sliding links rfactor", R"(kernel 1
input a: f32[2, 9, 11, 5]
weight u: f32[21, 5, 1, 1]
weight v: f32[21, 1, 3, 3]
weight w: f32[9, 21, 1, 1]
wide[n: 2, y: 9, x: 11, k: 21] = sum(r: 1, s: 1, c: 5) a[n, y + r, x + s, c] * u[k, c, r, s]
pad[n: 2, y: 11, x: 13, c: 21] = select(1 <= y && y < 10 && 1 <= x && x < 12, wide[n, y - 1, x - 1, c], 0.0)
deep[n: 2, y: 5, x: 6, k: 21] = sum(r: 3, s: 3) pad[n, y * 2 + r, x * 2 + s, k] * v[k, 0, r, s]
out[n: 2, y: 5, x: 6, k: 9] = sum(r: 1, s: 1, c: 21) deep[n, y + r, x + s, c] * w[k, c, r, s])"},
    {"attention", "row_blocks", R"(kernel 1
input a: f32[2, 37, 9, 12]
queries[b: 2, h: 3, k: 12, i: 37] = a[b, i, h, k] * 0.25
keys[b: 2, h: 3, j: 37, k: 12] = a[b, j, h + 3, k]
values[b: 2, h: 3, j: 37, c: 12] = a[b, j, h + 6, c]
scores[b: 2, h: 3, j: 37, i: 37] = sum(k: 12) keys[b, h, j, k] * queries[b, h, k, i]
top[b: 2, h: 3, i: 37] = max(j: 37) scores[b, h, j, i]
powers[b: 2, h: 3, j: 37, i: 37] = exp(scores[b, h, j, i] - top[b, h, i])
total[b: 2, h: 3, i: 37] = sum(j: 37) powers[b, h, j, i]
mixed[b: 2, h: 3, i: 37, c: 12] = sum(j: 37) powers[b, h, j, i] * values[b, h, j, c]
out[b: 2, i: 37, h: 3, c: 12] = mixed[b, h, i, c] / total[b, h, i])"},
    {"gate", "direct", R"(kernel 1
input a: f32[33, 70]
weight g: f32[70, 100]
weight u: f32[70, 100]
p[i: 33, j: 100] = sum(k: 70) a[i, k] * g[k, j]
q[i: 33, j: 100] = sum(k: 70) a[i, k] * u[k, j]
out[i: 33, j: 100] = max(p[i, j], 0.0) * q[i, j])"},
    {"stacked results", "rfactor direct", R"(kernel 1
input a: f32[3, 5, 75]
input b: f32[3, 5, 75]
total[n: 3, i: 5, j: 1] = sum(k: 75) a[n, i, k] + b[n, i, k]
out[part: 2, n: 3, i: 5, j: 75] = select(part == 0, a[n, i, j] + b[n, i, j], a[n, i, j] - total[n, i, 0]))"},
    {"long window", "direct", R"(kernel 1
input a: f32[1, 45, 21]
weight w: f32[21, 1, 15]
pad[n: 1, x: 59, c: 21] = select(7 <= x && x < 52, a[n, x - 7, c], 0.0)
out[n: 1, x: 45, k: 21] = sum(s: 15) pad[n, x + s, k] * w[k, 0, s])"},
    {"dot product", "rfactor direct", R"(kernel 1
input a: f32[20011]
out[] = sum(k: 20011) a[k] * a[k])"},
    {"matrix by vector", "rfactor direct", R"(kernel 1
input a: f32[21, 101]
input b: f32[101]
out[i: 21] = sum(k: 101) a[i, k] * b[k])"},
    {"mean of planes", "rfactor direct", R"(kernel 1
input a: f32[2, 11, 7, 7]
total[n: 2, c: 11] = sum(r: 7, s: 7) a[n, c, r, s]
out[n: 2, c: 11] = total[n, c] / 49.0)"},
    {"softmax", "rfactor direct", R"(kernel 1
input a: f32[3, 5, 75]
top[n: 3, i: 5, j: 1] = max(k: 75) a[n, i, k]
power[n: 3, i: 5, j: 75] = exp(a[n, i, j] - top[n, i, 0])
total[n: 3, i: 5, j: 1] = sum(k: 75) power[n, i, k]
out[n: 3, i: 5, j: 75] = power[n, i, j] / total[n, i, 0])"},
    {"least integers of two rows", "rfactor direct", R"(kernel 1
input a: i32[2, 43]
out[i: 2] = min(k: 43) a[i, k] + 3)"},
    {"maxima of columns", "rfactor_blocks direct", R"(kernel 1
input a: f32[9001, 19]
out[j: 19] = max(k: 9001) a[k, j])"},
    {"constant matrix", "direct", R"(kernel 1
input a: f32[5, 3, 21]
m[i: 2, k: 3] = select(i == 0, select(k == 1, 2.0, 0.5), select(k == 2, -1.0, 3.0))
out[t: 5, i: 2, c: 21] = sum(k: 3) m[i, k] * a[t, k, c])"},
});

}  // namespace hone
