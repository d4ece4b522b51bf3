#include "arrays/npy.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>

#include "support/arithmetic.h"
#include "support/error.h"

namespace hone {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr int64_t kHeaderAlignment = 64;
constexpr size_t kMaxRank = 64;  // NumPy's own limit.

struct Header {
  DType dtype = DType::Float32;
  bool bigEndian = false;
  bool fortranOrder = false;
  std::vector<int64_t> extents;
};

// Removes the first `count` bytes and returns them.
std::string_view take(std::string_view& bytes, size_t count) {
  if (bytes.size() < count) {
    throw UserError("it is truncated");
  }
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

std::string_view skip(std::string_view text, std::string_view characters) {
  return text.substr(std::min(text.find_first_not_of(characters), text.size()));
}

// The header is a Python dictionary literal. This gives its text from the value of `key` on.
std::string_view valueOf(std::string_view header, std::string_view key) {
  const size_t position = header.find(key);
  if (position == std::string_view::npos) {
    throw UserError("its header has no '{}'", key);
  }
  return skip(header.substr(position + key.size()), "'\": ");
}

std::vector<int64_t> parseExtents(std::string_view tuple) {
  std::vector<int64_t> extents;
  for (tuple = skip(tuple, "( "); !tuple.starts_with(')'); tuple = skip(tuple, "L, ")) {
    int64_t extent = 0;
    const auto [end, error] = std::from_chars(tuple.data(), tuple.data() + tuple.size(), extent);
    if (error != std::errc() || extent < 0 || extents.size() == kMaxRank) {
      throw UserError("its header has no valid shape");
    }
    extents.push_back(extent);
    tuple.remove_prefix(end - tuple.data());
  }
  return extents;
}

Header takeHeader(std::string_view& bytes) {
  if (!isNpy(bytes)) {
    throw UserError("it is not a NumPy array");
  }
  const int version = static_cast<uint8_t>(take(bytes, kMagic.size() + 2)[kMagic.size()]);
  if (version < 1 || version > 3) {
    throw UserError("it has format version {}, and Hone reads 1 to 3", version);
  }
  uint32_t length = 0;
  std::ranges::copy(take(bytes, version == 1 ? 2 : 4), reinterpret_cast<char*>(&length));
  const std::string_view text = take(bytes, length);

  std::string_view code = valueOf(text, "descr");
  code = code.substr(0, code.find_first_of("'\""));
  const std::optional<DType> type = dtypeFromNumpy(skip(code, "<>|="));
  if (!type) {
    throw UserError("its dtype, '{}', is not one that Hone supports; convert it with astype()",
                    code.starts_with('[') ? "structured" : code);
  }
  return {.dtype = *type,
          .bigEndian = code.starts_with('>'),
          .fortranOrder = valueOf(text, "fortran_order").starts_with("True"),
          .extents = parseExtents(valueOf(text, "shape"))};
}

size_t dataBytes(const Header& header) {
  int64_t bytes = byteSize(header.dtype);
  for (int64_t extent : header.extents) {
    if (__builtin_mul_overflow(bytes, extent, &bytes)) {
      throw UserError("its shape is too large");
    }
  }
  return bytes;
}

// Where a Fortran-order array stores the element that has this position in row-major order.
int64_t fortranPosition(int64_t position, const std::vector<int64_t>& extents) {
  int64_t stored = 0;
  for (auto extent = extents.rbegin(); extent != extents.rend(); ++extent) {
    stored = stored * *extent + position % *extent;
    position /= *extent;
  }
  return stored;
}

}  // namespace

bool isNpy(std::string_view start) { return start.starts_with(kMagic); }

TensorType typeOfNpy(std::string_view start) {
  const Header header = takeHeader(start);
  dataBytes(header);  // It refuses a shape that is too large.
  return {header.dtype, shapeOf(header.extents)};
}

Tensor parseNpy(std::string_view bytes) {
  const Header header = takeHeader(bytes);
  const std::string_view data = take(bytes, dataBytes(header));
  Tensor tensor({header.dtype, shapeOf(header.extents)});
  char* destination = reinterpret_cast<char*>(tensor.data());
  if (!header.bigEndian && !header.fortranOrder) {
    std::ranges::copy(data, destination);
    return tensor;
  }
  const int64_t size = byteSize(header.dtype);
  for (int64_t position = 0; position < std::ssize(data) / size; ++position, destination += size) {
    const int64_t stored = header.fortranOrder ? fortranPosition(position, header.extents) : position;
    std::copy_n(data.data() + stored * size, size, destination);
    if (header.bigEndian) {
      std::reverse(destination, destination + size);
    }
  }
  return tensor;
}

std::string toNpy(const Tensor& tensor) {
  const TensorType& type = tensor.type();
  std::string header =
      fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': ({}{})}}", factsOf(type.dtype).numpy,
                  fmt::join(type.extents(), ", "), type.rank() == 1 ? "," : "");
  // Version 1 has four bytes between the magic and the header, which ends in a newline.
  const int64_t lead = std::ssize(kMagic) + 4;
  header.resize(roundUp(lead + std::ssize(header) + 1, kHeaderAlignment) - lead, ' ');
  header.back() = '\n';

  std::string bytes(kMagic);
  bytes += {1, 0, static_cast<char>(header.size() & 0xff), static_cast<char>(header.size() >> 8)};
  bytes += header;
  bytes.append(reinterpret_cast<const char*>(tensor.data()), type.byteCount());
  return bytes;
}

}  // namespace hone
