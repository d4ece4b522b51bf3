#include "cost/lstm/weights.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "cost/lstm/encoding.h"
#include "cost/lstm/shipped_weights.h"
#include "support/error.h"
#include "support/files.h"
#include "support/hash.h"

namespace hone {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(EpochErrors, training, heldOut)

namespace {

using Json = nlohmann::json;

constexpr std::string_view kFormat = "hone-lstm ";
constexpr std::string_view kVersion = "1";
constexpr size_t kMaxNetworks = 64;
constexpr size_t kMaxFileBytes = 32 << 20;
constexpr int kMaxNesting = 8;

struct Block {
  std::string_view name;
  std::span<float> values;

  std::string_view bytes() const {
    return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
  }
};

// In the file's order.
std::vector<Block> blocksOf(Network& network) {
  network.means.resize(encodedInputs());
  network.scales.resize(encodedInputs());
  network.parameters.resize(networkParameterCount());
  std::vector<Block> blocks{{"input means", network.means}, {"input scales", network.scales}};
  std::span<float> rest = network.parameters;
  for (const LayerShape& layer : networkLayers()) {
    blocks.push_back({layer.name, rest.first(layer.parameterCount())});
    rest = rest.subspan(layer.parameterCount());
  }
  return blocks;
}

Json entryOf(const Block& block) {
  return {{"name", block.name},
          {"values", block.values.size()},
          {"checksum", fmt::format("{:016x}", hashText(block.bytes()))}};
}

// Takes the block's values from `bytes`, at `offset`.
void readBlock(const Block& block, const Json& entry, std::string_view bytes, size_t offset) {
  if (entry.at("name") != block.name || entry.at("values") != block.values.size()) {
    throw UserError("the header has {} values of {} there, and this Hone's network has {}",
                    entry.at("values").dump(), entry.at("name").dump(), block.values.size());
  }
  if (bytes.size() - offset < block.values.size_bytes()) {
    throw UserError("the file ends at byte {}", bytes.size());
  }
  std::memcpy(block.values.data(), bytes.data() + offset, block.values.size_bytes());
  if (entry != entryOf(block)) {
    throw UserError("bytes {} to {} do not match their checksum", offset,
                    offset + block.values.size_bytes() - 1);
  }
  if (!std::ranges::all_of(block.values, [](float value) { return std::isfinite(value); })) {
    throw UserError("a value is not a finite number");
  }
}

LstmWeights readAfterHeader(const Json& header, std::string_view bytes, size_t offset) {
  if (header.at("encoding") != kEncodingVersion) {
    throw UserError(
        "line 2: they were trained on encoding {}, and this Hone has encoding {}; train them again",
        header.at("encoding").dump(), kEncodingVersion);
  }
  LstmWeights weights{{}, header.at("command"), header.at("cpu"), header.at("samples"), header.at("curve")};
  const Json& networks = header.at("networks");
  if (networks.empty() || networks.size() > kMaxNetworks) {
    throw UserError("line 2: there must be 1 to {} networks", kMaxNetworks);
  }
  for (const Json& entries : networks) {
    for (size_t position = 0; const Block& block : blocksOf(weights.networks.emplace_back())) {
      try {
        readBlock(block, entries.at(position++), bytes, offset);
      } catch (const UserError& error) {
        throw UserError("network {}, '{}': {}", weights.networks.size(), block.name, error.what());
      }
      offset += block.values.size_bytes();
    }
  }
  if (offset != bytes.size()) {
    throw UserError("the last network ends at byte {}, and the file has {}", offset, bytes.size());
  }
  return weights;
}

}  // namespace

std::string toBytes(const LstmWeights& weights) {
  Json header = {{"encoding", kEncodingVersion},
                 {"command", weights.command},
                 {"cpu", weights.cpu},
                 {"samples", weights.samples},
                 {"curve", weights.curve}};
  std::string values;
  for (Network network : weights.networks) {
    Json& entries = header["networks"].emplace_back();
    for (const Block& block : blocksOf(network)) {
      entries.push_back(entryOf(block));
      values += block.bytes();
    }
  }
  return fmt::format("{}{}\n{}\n", kFormat, kVersion,
                     header.dump(-1, ' ', false, Json::error_handler_t::replace)) +
         values;
}

LstmWeights parseLstmWeights(std::string_view bytes) {
  const size_t first = bytes.find('\n');
  if (!bytes.starts_with(kFormat) || first > 2 * kFormat.size()) {
    throw UserError("line 1 is not '{}{}'; `hone cost-model train` writes such a file", kFormat, kVersion);
  }
  if (const std::string_view version = bytes.substr(kFormat.size(), first - kFormat.size());
      version != kVersion) {
    throw UserError("line 1: the format's version is {}, and this Hone reads version {}", version, kVersion);
  }
  const size_t second = bytes.find('\n', first + 1);
  if (second == std::string_view::npos) {
    throw UserError("line 2: the file ends inside its header");
  }
  const auto refuseNesting = [](int depth, Json::parse_event_t, Json&) {
    return depth <= kMaxNesting ? true : throw UserError("line 2: the header is nested too deeply");
  };
  try {
    return readAfterHeader(Json::parse(bytes.substr(first + 1, second - first - 1), refuseNesting), bytes,
                           second + 1);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw UserError("line 2: the header is damaged: {}", message.substr(message.find(' ') + 1));
  }
}

LstmWeights readLstmWeights(const std::filesystem::path& file, int vectorBytes) {
  if (file.empty()) {
    return parseLstmWeights(shippedLstmWeights(vectorBytes));
  }
  std::error_code unreadable;  // readFile says why.
  if (std::filesystem::file_size(file, unreadable) > kMaxFileBytes && !unreadable) {
    throw UserError("'{}' is not a cost model's weights: it is over {} MiB", file.string(),
                    kMaxFileBytes >> 20);
  }
  const std::string bytes = readFile(file);
  try {
    return parseLstmWeights(bytes);
  } catch (const UserError& error) {
    throw UserError("cannot use the cost model's weights in '{}': {}", file.string(), error.what());
  }
}

}  // namespace hone
