#pragma once

#include <array>
#include <functional>
#include <vector>

#include "schedule/algorithms/winograd.h"
#include "schedule/algorithms/winograd_transform.h"

namespace hone {

// The tiles along one side of the result. Under a dilation d, d tiles interleave and each is an ordinary one.
// A filter that is long or strided is cut into *pieces*, each a short one with a stride of 1 over its own
// part of the input. The last pieces may lack their last taps.
class TiledSide {
 public:
  // A side on which windows do not overlap gets tiles of 1.
  TiledSide(Expr extent, FilterSide filter, int tileSize);

  const Expr& extent() const { return extent_; }
  const FilterSide& filter() const { return filter_; }
  int tileSize() const { return tileSize_; }
  int pieceTaps() const { return pieceTaps_; }
  int commonTaps() const;  // Those that every piece has.
  int64_t pieces() const;
  WinogradTransform transform() const { return {tileSize_, pieceTaps_}; }

  Expr tiles() const;
  Expr position(const Expr& tile, const Expr& within) const;  // In the result.
  Expr filterTap(const Expr& piece, const Expr& tap) const;
  Expr inputPosition(const Expr& tile, const Expr& piece, const Expr& within) const;
  Expr inputExtent() const;  // The last tiles may overhang it.
  // `within`, or the tile's last place inside the result if that comes before it.
  Expr clamped(const Expr& tile, int64_t within) const;

 private:
  Expr extent_;
  FilterSide filter_;
  int tileSize_;
  int pieceTaps_;
};

// How a convolution's input and its kernel's output are cut into tiles. Expressions are over the variable t,
// which numbers the tiles. At most two sides are transformed, and each piece of the filter counts as
// further input channels.
class WinogradTiles {
 public:
  using Result = std::function<Expr(const Expr& row, const Expr& column)>;

  explicit WinogradTiles(const WinogradUse& use);

  const TiledSide& down() const { return sides_[1]; }
  const TiledSide& across() const { return sides_[2]; }
  int points() const { return down().transform().points() * across().transform().points(); }
  int64_t pieces() const;

  Precision precision() const;  // Of the products. Only 16-bit integers survive the transforms.

  Axis tileAxis() const;
  Axis channelAxis() const { return {"c", ownChannels() * pieces()}; }
  Axis filterAxis() const { return {"k", direct_.axes.back().extent}; }

  // Whether the piece that a channel belongs to has this tap, and its weight there, or else 0.
  Expr hasTap(const Expr& channel, const Expr& row, const Expr& column) const;
  Expr weight(const Expr& filter, const Expr& channel, const Expr& row, const Expr& column) const;
  // Of the channel c. It is 0 where the tile overhangs.
  Expr input(const Expr& row, const Expr& column) const;
  // Inputs of the channel c that stand for the tile's ordinary pixels. Every result's window holds one.
  std::vector<Expr> probes() const;
  // The kernel's output over [t, i, j, k], from the convolution's results for the filter k.
  Stage output(const Result& resultAt) const;

  // A pixel's *energy* is the sum over its channels of (value * the root mean square of its weights)^2. A
  // result is within the tolerance if its tile has at most this many times the energy of a pixel in its
  // window.
  double mostEnergyRatio(Precision ofProducts) const;
  // Whether the contrasts in ordinary activations stay below that ratio. The tuner's random data have none.
  bool suitsRealData(Precision ofProducts) const;

 private:
  using Places = std::array<Expr, 3>;  // One for each side.

  // Among the convolution's sides. The first takes the second's place if only it has windows that overlap.
  size_t dimensionOf(size_t side) const;
  int64_t ownChannels() const { return fixedExtent(direct_.reduceAxes.back().extent); }
  Expr ownChannel(const Expr& channel) const;
  Places piecesOf(const Expr& channel) const;
  Places filterTaps(const Expr& channel, const Expr& row, const Expr& column) const;
  // The indices of a tensor that has only the convolution's own sides.
  std::vector<Expr> indices(std::vector<Expr> before, const Places& places,
                            const std::vector<Expr>& after) const;
  Expr element(const Places& places) const;
  std::vector<Expr> probesAlong(size_t side) const;
  bool isPadding(size_t side, const Expr& position) const;

  const WinogradUse& use_;
  const Stage& direct_;
  std::vector<TiledSide> sides_;  // Three, of which those that the convolution lacks have one tap.
  Expr image_;
  Places tile_;
};

}  // namespace hone
