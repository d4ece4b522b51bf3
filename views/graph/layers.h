#pragma once

#include <vector>

#include "views/graph/layout.h"

namespace hone {

// The layout's working form: a graph in which every link joins neighbouring layers.
struct Layers {
  // A node's box, or the place where its wire passes through one layer.
  struct Cell {
    int node = 0;
    bool isLane = false;
    double width = 0;
    int layer = 0;
    int position = 0;  // In its layer, from the left.
    std::vector<int> above;
    std::vector<int> below;
  };

  std::vector<Cell> cells;                    // The nodes' boxes, in order, then the lanes.
  std::vector<std::vector<int>> rows;         // Each layer's cells, left to right.
  std::vector<std::pair<int, int>> unrouted;  // Edges, as source and target, that got no lane.
};

// Assigns layers and lanes, then orders each layer so that few links cross.
Layers makeLayers(const std::vector<LayoutNode>& nodes);

// The centre of each cell, chosen so that chains and lanes run straight.
std::vector<double> placeColumns(const Layers& layers);

}  // namespace hone
