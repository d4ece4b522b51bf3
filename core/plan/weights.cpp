#include "plan/weights.h"

#include <algorithm>
#include <cstring>
#include <functional>

#include "plan/tied_weights.h"
#include "support/arithmetic.h"
#include "support/bytes.h"
#include "support/hash.h"

namespace hone {
namespace {

// What a weight may take in the file beyond its own size: a share of it, for the padding of a last tile, and
// about the size of the code that would prepare it.
constexpr int64_t kSpareShare = 8;
constexpr int64_t kSpareBytes = 16 << 10;

uint64_t hashOfSamples(std::span<const std::byte> bytes) {
  constexpr size_t kSamples = 256;
  constexpr size_t kSampleBytes = 16;
  const std::string_view all(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  uint64_t hash = all.size();
  for (size_t at = 0; at < all.size(); at += std::max(all.size() / kSamples, kSampleBytes)) {
    hash = hashCombine(hash, hashText(all.substr(at, kSampleBytes)));
  }
  return hash;
}

}  // namespace

int64_t WeightBlock::bytes() const {
  return (preparation ? preparation->output().type() : sources[0].type()).byteCount();
}

// Passes make the same weight anew for each graph or branch that they run on.
Tensor WeightPool::firstEqualTo(const Tensor& tensor) {
  const uint64_t hash = hashOfSamples(tensor.bytes());
  for (auto [known, end] = distinct_.equal_range(hash); known != end; ++known) {
    const Tensor& other = known->second;
    if (other.type() == tensor.type() &&
        (other.data() == tensor.data() ||
         std::memcmp(other.data(), tensor.data(), tensor.bytes().size()) == 0)) {
      return other;
    }
  }
  return distinct_.emplace(hash, tensor)->second;
}

size_t WeightPool::add(std::vector<Tensor> sources, std::shared_ptr<const Kernel> preparation) {
  std::ranges::transform(sources, sources.begin(), std::bind_front(&WeightPool::firstEqualTo, this));
  std::vector<Identity> identities(sources.size());
  std::ranges::transform(sources, identities.begin(), identityOf);
  const auto [entry, isNew] = positions_.try_emplace({identities, preparation.get()}, blocks_.size());
  if (isNew) {
    blocks_.push_back({std::move(sources), std::move(preparation)});
  }
  return entry->second;
}

// `forms` are all that is made of one weight.
void WeightPool::prepareWhatIsTooLarge(int64_t weightBytes, std::vector<size_t> forms) {
  int64_t spare = weightBytes / kSpareShare + kSpareBytes;
  int64_t total = 0;
  std::ranges::for_each(forms, [&](size_t form) { total += blocks_[form].bytes(); });
  if (total <= weightBytes + spare) {
    return;
  }
  std::erase_if(forms, [&](size_t form) { return !blocks_[form].preparation; });
  std::ranges::sort(forms, {}, [&](size_t form) { return std::pair(blocks_[form].bytes(), form); });
  for (const size_t form : forms) {
    spare -= blocks_[form].bytes();
    for (size_t i = 0; spare < 0 && i < blocks_[form].sources.size(); ++i) {
      const size_t plain = add({blocks_[form].sources[i]});
      blocks_[form].preparedFrom.push_back(plain);
    }
  }
}

WeightLayout WeightPool::finish() {
  tieWeights(blocks_);
  // A block that has become a preparation can no longer serve as a plain source.
  std::erase_if(positions_, [&](const auto& entry) { return blocks_[entry.second].preparation != nullptr; });
  // A form counts against its largest source; the others are such as scales. The order is that of first use,
  // so that equal models give equal files.
  std::map<Identity, size_t> weightOf;
  std::vector<std::pair<int64_t, std::vector<size_t>>> weights;
  for (size_t form = 0; form < blocks_.size(); ++form) {
    const Identity largest = identityOf(
        std::ranges::max(blocks_[form].sources, {}, [](const Tensor& t) { return t.type().byteCount(); }));
    const auto [entry, isNew] = weightOf.try_emplace(largest, weights.size());
    if (isNew) {
      weights.emplace_back(largest.second, std::vector<size_t>());
    }
    weights[entry->second].second.push_back(form);
  }
  for (const auto& [bytes, forms] : weights) {
    prepareWhatIsTooLarge(bytes, forms);
  }
  WeightLayout layout{std::move(blocks_)};
  for (WeightBlock& block : layout.blocks) {
    int64_t& end = block.isPrepared() ? layout.preparedBytes : layout.storedBytes;
    block.offset = end;
    end += roundUp(block.bytes(), kCacheLineBytes);
  }
  return layout;
}

}  // namespace hone
