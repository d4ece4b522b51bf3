#include "schedule/algorithms/winograd_tiles.h"

#include <algorithm>
#include <cmath>

#include "expr/simplify.h"
#include "expr/traverse.h"
#include "kernel/rounding.h"
#include "schedule/state.h"
#include "support/arithmetic.h"

namespace hone {
namespace {

constexpr size_t kSides = 3;

// `stage`'s body at `position`, with `value` for each element of `source`.
Expr bodyWith(const Stage& stage, const std::vector<Expr>& position, const std::string& source,
              const Expr& value) {
  return replaceLoads(bodyAt(stage, position), source, [&](const Expr&) { return value; });
}

}  // namespace

TiledSide::TiledSide(Expr extent, FilterSide filter, int tileSize)
    : extent_(std::move(extent)), filter_(filter), tileSize_(filter.overlaps() ? tileSize : 1) {
  const int64_t tapsOfPhase = ceilDiv(filter.taps, filter.stride);
  const int64_t mostTaps = tileSize_ == 1 ? 1 : WinogradTransform::kMostPoints + 1 - tileSize_;
  pieceTaps_ = static_cast<int>(ceilDiv(tapsOfPhase, ceilDiv(tapsOfPhase, mostTaps)));
}

int64_t TiledSide::pieces() const {
  const int64_t reach = pieceTaps_ * filter_.stride;
  return filter_.taps / reach * filter_.stride + std::min(filter_.taps % reach, filter_.stride);
}

int TiledSide::commonTaps() const {
  const int64_t left = filter_.taps - fixedExtent(filterTap(pieces() - 1, 0));
  return static_cast<int>(std::min<int64_t>(ceilDiv(left, filter_.stride), pieceTaps_));
}

Expr TiledSide::tiles() const {
  return floorDiv(extent_ + (tileSize_ * filter_.dilation - 1), tileSize_ * filter_.dilation) *
         filter_.dilation;
}

Expr TiledSide::position(const Expr& tile, const Expr& within) const {
  const int64_t dilation = filter_.dilation;
  return dilation == 1
             ? tile * tileSize_ + within
             : (floorDiv(tile, dilation) * tileSize_ + within) * dilation + floorMod(tile, dilation);
}

Expr TiledSide::filterTap(const Expr& piece, const Expr& tap) const {
  return (floorDiv(piece, filter_.stride) * pieceTaps_ + tap) * filter_.stride +
         floorMod(piece, filter_.stride);
}

Expr TiledSide::inputPosition(const Expr& tile, const Expr& piece, const Expr& within) const {
  return position(tile, within) * filter_.stride + filterTap(piece, 0) * filter_.dilation;
}

Expr TiledSide::inputExtent() const {
  return (extent_ - 1) * filter_.stride + ((filter_.taps - 1) * filter_.dilation + 1);
}

Expr TiledSide::clamped(const Expr& tile, int64_t within) const {
  return min(floorDiv(extent_ - 1 - position(tile, 0), filter_.dilation), within);
}

WinogradTiles::WinogradTiles(const WinogradUse& use)
    : use_(use), direct_(*use.direct.findStage(use.convolution.stage)) {
  const std::vector<FilterSide>& filters = use.convolution.sides;
  sides_.assign(kSides - filters.size(), {1, {}, 1});
  while (sides_.size() < kSides) {
    const size_t d = dimensionOf(sides_.size());
    sides_.emplace_back(direct_.axes[d + 1].extent, filters[d], sides_.empty() ? 1 : use.tileSize);
  }
  // The outermost digit of t needs no remainder, which with open sizes is a division at run time.
  const Shape counts{direct_.axes[0].extent, sides_[0].tiles(), down().tiles(), across().tiles()};
  const auto outermost = std::ranges::find_if(counts, [](const Expr& count) { return count != 1; });
  Expr inner = 1;
  for (auto count = counts.end(); count != counts.begin(); inner = *count * inner) {
    --count;
    const Expr digit = floorDiv(variable("t"), inner);
    (count == counts.begin() ? image_ : tile_.at(count - counts.begin() - 1)) = *count == 1 ? Expr(0)
                                                                                : count == outermost
                                                                                    ? digit
                                                                                    : floorMod(digit, *count);
  }
}

size_t WinogradTiles::dimensionOf(size_t side) const {
  const std::vector<FilterSide>& filters = use_.convolution.sides;
  const bool swaps = filters.size() == kSides && filters[0].overlaps() && !filters[1].overlaps();
  return swaps && side < 2 ? 1 - side : side + filters.size() - kSides;
}

int64_t WinogradTiles::pieces() const { return sides_[0].pieces() * down().pieces() * across().pieces(); }

Precision WinogradTiles::precision() const {
  const bool allowsIntegers = direct_.precision == Precision::Int16 || direct_.precision == Precision::Int8;
  return allowsIntegers ? Precision::Int16 : Precision::Float32;
}

Axis WinogradTiles::tileAxis() const {
  return {"t", direct_.axes[0].extent * (sides_[0].tiles() * (down().tiles() * across().tiles()))};
}

Expr WinogradTiles::ownChannel(const Expr& channel) const {
  return pieces() == 1 ? channel : floorMod(channel, ownChannels());
}

WinogradTiles::Places WinogradTiles::piecesOf(const Expr& channel) const {
  Places found;
  int64_t inner = ownChannels();
  for (size_t side = kSides; side-- > 0;) {
    const int64_t count = sides_[side].pieces();
    found.at(side) = count == 1 ? Expr(0) : floorMod(floorDiv(channel, inner), count);
    inner *= count;
  }
  return found;
}

WinogradTiles::Places WinogradTiles::filterTaps(const Expr& channel, const Expr& row,
                                                const Expr& column) const {
  const Places piece = piecesOf(channel);
  return {sides_[0].filterTap(piece[0], 0), down().filterTap(piece[1], row),
          across().filterTap(piece[2], column)};
}

std::vector<Expr> WinogradTiles::indices(std::vector<Expr> before, const Places& places,
                                         const std::vector<Expr>& after) const {
  const size_t first = before.size();
  before.resize(first + use_.convolution.sides.size());
  for (size_t side = kSides - use_.convolution.sides.size(); side < kSides; ++side) {
    before[first + dimensionOf(side)] = places.at(side);
  }
  before.insert(before.end(), after.begin(), after.end());
  return before;
}

Expr WinogradTiles::hasTap(const Expr& channel, const Expr& row, const Expr& column) const {
  const Places taps = filterTaps(channel, row, column);
  Expr exists = boolean(true);
  for (size_t side = 0; side < kSides; ++side) {
    if (sides_[side].commonTaps() < sides_[side].pieceTaps()) {
      exists = both(exists, less(taps.at(side), sides_[side].filter().taps));
    }
  }
  return exists;
}

Expr WinogradTiles::weight(const Expr& filter, const Expr& channel, const Expr& row,
                           const Expr& column) const {
  const std::vector<Expr> at = indices({filter, ownChannel(channel)}, filterTaps(channel, row, column), {});
  return select(hasTap(channel, row, column), load(use_.convolution.weights, DType::Float32, at), 0);
}

Expr WinogradTiles::element(const Places& places) const {
  return load(use_.convolution.data, DType::Float32, indices({image_}, places, {ownChannel(variable("c"))}));
}

Expr WinogradTiles::input(const Expr& row, const Expr& column) const {
  const Places piece = piecesOf(variable("c"));
  Places places{0, row, column};
  Expr isInside = boolean(true);
  for (size_t side = 0; side < kSides; ++side) {
    places.at(side) = sides_[side].inputPosition(tile_.at(side), piece.at(side), places.at(side));
    if (sides_[side].tileSize() > 1 || sides_[side].filter().dilation > 1) {
      isInside = both(isInside, less(places.at(side), sides_[side].inputExtent()));
    }
  }
  return select(isInside, element(places), 0);
}

bool WinogradTiles::isPadding(size_t side, const Expr& position) const {
  const Stage* data = use_.direct.findStage(use_.convolution.data);
  if (data == nullptr) {
    return false;
  }
  std::vector<Expr> point = indicesOf(data->allAxes());
  point[1 + dimensionOf(side)] = position;
  return simplify(bodyAt(*data, point))->op == Op::Const;
}

// The centres of some results' windows, or of the nearest ones that are no overhang. The first and the last
// are among them, so a patch of outliers seldom covers them all.
std::vector<Expr> WinogradTiles::probesAlong(size_t position) const {
  const TiledSide& side = sides_[position];
  const Expr& tile = tile_.at(position);
  const int width = side.commonTaps();
  const int centre = (width - 1) / 2;
  const int64_t step = side.filter().dilation;
  std::vector<Expr> places;
  for (int result = 0; result < side.tileSize() - 1 + width; result += width) {
    const Expr within = side.clamped(tile, std::min(result, side.tileSize() - 1)) + centre;
    Expr place = side.inputPosition(tile, piecesOf(variable("c")).at(position), within);
    if (step > 1 && centre == 0) {
      place = max(place, 0);  // Under a dilation, a whole tile may be overhang.
    }
    // Where the centre is padding, as in a causal convolution, the next pixel inwards takes its place.
    if (const int64_t tap = step * side.filter().stride;
        (width == 2 || width == 3) && isPadding(position, centre * tap)) {
      place = select(less(place, (centre + 1) * tap), place + tap, place);
    }
    if (side.pieces() == 1 && width == 3 && isPadding(position, side.extent() + step - 1)) {
      place = select(less(place, side.extent()), place, max(place - step, 0));
    }
    places.push_back(place);
  }
  return places;
}

std::vector<Expr> WinogradTiles::probes() const {
  std::vector<Expr> all;
  const Expr plane = probesAlong(0)[0];
  for (const Expr& row : probesAlong(1)) {
    for (const Expr& column : probesAlong(2)) {
      all.push_back(element({plane, row, column}));
    }
  }
  return all;
}

// Under a pool both tile sizes are even, so each of its windows lies within one tile.
Stage WinogradTiles::output(const Result& resultAt) const {
  constexpr int kPool = WinogradCandidate::kPoolSize;
  const Stage* pool = use_.direct.findStage(use_.convolution.pool);
  const Stage& old = use_.direct.output();
  const int shrink = pool != nullptr ? kPool : 1;
  const Axis i{"i", down().tileSize() / shrink};
  const Axis j{"j", across().tileSize() / shrink};
  const Places places{
      sides_[0].position(tile_[0], 0),
      pool != nullptr ? tile_[1] * i.extent + i.index() : down().position(tile_[1], i.index()),
      pool != nullptr ? tile_[2] * j.extent + j.index() : across().position(tile_[2], j.index())};
  const std::vector<Expr> position = indices({image_}, places, {filterAxis().index()});
  Expr result = pool != nullptr ? Expr() : resultAt(i.index(), j.index());
  for (int tap = 0; pool != nullptr && tap < kPool * kPool; ++tap) {
    const int r = tap / kPool;
    const int s = tap % kPool;
    const Expr term = bodyWith(*pool, {position[0], position[1], position[2], position[3], r, s},
                               direct_.name, resultAt(i.index() * kPool + r, j.index() * kPool + s));
    result = result ? binary(combinerOf(pool->reducer), result, term) : term;
  }
  const std::string& last = pool != nullptr ? pool->name : direct_.name;
  Expr inside = boolean(true);
  for (size_t d = 1; d + 1 < position.size(); ++d) {
    inside = both(inside, less(position[d], old.axes[d].extent));
  }
  return {.name = old.name,
          .axes = {tileAxis(), i, j, filterAxis()},
          .body = old.name == last ? result : bodyWith(old, position, last, result),
          .scatter = Scatter{old.type().shape, position, inside}};
}

// A window of n pixels of the energy e gives results with a deviation of sqrt(n e), and a median magnitude of
// two thirds of that. In a tile of the energy E, a rounding gives an error with a deviation of
// gain * sqrt(E) / 2^25. There is one for each channel, and some in the transforms.
double WinogradTiles::mostEnergyRatio(Precision ofProducts) const {
  constexpr double kDeviationsAllowedFor = 4;
  constexpr double kRounding = 0x1p-25;
  constexpr double kRoundingsInTransforms = 8;
  const double medianResult = 2 * std::sqrt(down().pieceTaps() * across().pieceTaps()) / 3;
  const double gain = down().transform().gain() * across().transform().gain();
  const double error = kDeviationsAllowedFor * gain * kRounding *
                       std::sqrt(static_cast<double>(ownChannels() * pieces()) + kRoundingsInTransforms);
  const double ratio = std::pow(kFloatTolerance * medianResult / error, 2);
  // Integers have no digits to spare, so there the limit is on how far a step may grow in a weak pixel's
  // results. An even tile of F(4, 3) has 60 of this.
  constexpr double kMostGrowthOfStep = 480;
  return ofProducts == Precision::Float32 ? ratio : std::min(ratio, std::pow(kMostGrowthOfStep / gain, 2));
}

bool WinogradTiles::suitsRealData(Precision ofProducts) const {
  // In trained classifiers, few tiles have a probe this much weaker than their mean pixel.
  constexpr double kContrastOfImages = 30;
  // The frames of a sound differ far more, where it starts and stops.
  constexpr double kContrastOfSignals = 300;
  return mostEnergyRatio(ofProducts) >=
         (down().extent() == 1 ? kContrastOfSignals : kContrastOfImages) * points();
}

}  // namespace hone
