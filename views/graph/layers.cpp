#include "views/graph/layers.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace hone {
namespace {

// Lanes could number nodes times layers. Past this allowance the longest edges are drawn directly instead.
constexpr int64_t kLaneCellsPerNode = 16;
constexpr int64_t kFreeLaneCells = 50'000;
constexpr int kOrderingRounds = 4;

using Users = std::vector<std::vector<int>>;

Users usersOf(const std::vector<LayoutNode>& nodes) {
  Users users(nodes.size());
  for (int node = 0; node < std::ssize(nodes); ++node) {
    for (const int input : nodes[node].inputs) {
      if (users[input].empty() || users[input].back() != node) {
        users[input].push_back(node);
      }
    }
  }
  return users;
}

std::vector<int> assignLayers(const std::vector<LayoutNode>& nodes, const Users& users) {
  std::vector<int> layers(nodes.size());
  for (int node = 0; node < std::ssize(nodes); ++node) {
    for (const int input : nodes[node].inputs) {
      layers[node] = std::max(layers[node], layers[input] + 1);
    }
  }

  // A side chain, such as the preparation of a weight, sinks to just above its user. It is one if moving it
  // lengthens no edge: it grows from sources through results that are read once.
  std::vector<bool> sinks(nodes.size());
  for (int node = 0; node < std::ssize(nodes); ++node) {
    sinks[node] = std::ranges::all_of(nodes[node].inputs,
                                      [&](int input) { return sinks[input] && users[input].size() == 1; });
  }
  for (int node = static_cast<int>(nodes.size()) - 1; node >= 0; --node) {
    if (sinks[node] && !users[node].empty()) {
      layers[node] = layers[std::ranges::min(users[node], {}, [&](int user) { return layers[user]; })] - 1;
    }
  }
  return layers;
}

// How many layers each node's lane passes through.
std::vector<int> laneLengths(const Users& users, const std::vector<int>& layers) {
  std::vector<int> lengths(users.size());
  for (int node = 0; node < std::ssize(users); ++node) {
    for (const int user : users[node]) {
      lengths[node] = std::max(lengths[node], layers[user] - layers[node] - 1);
    }
  }
  std::vector<int> shortestFirst(users.size());
  std::iota(shortestFirst.begin(), shortestFirst.end(), 0);
  std::ranges::sort(shortestFirst, {}, [&](int node) { return std::pair(lengths[node], node); });
  int64_t allowance = kFreeLaneCells + kLaneCellsPerNode * std::ssize(users);
  for (const int node : shortestFirst) {
    allowance -= lengths[node];
    if (allowance < 0) {
      lengths[node] = 0;
    }
  }
  return lengths;
}

int addCell(Layers& layers, Layers::Cell cell) {
  if (cell.layer >= std::ssize(layers.rows)) {
    layers.rows.resize(cell.layer + 1);
  }
  const int index = static_cast<int>(layers.cells.size());
  cell.position = static_cast<int>(layers.rows[cell.layer].size());
  layers.rows[cell.layer].push_back(index);
  layers.cells.push_back(std::move(cell));
  return index;
}

void link(Layers& layers, int upper, int lower) {
  layers.cells[upper].below.push_back(lower);
  layers.cells[lower].above.push_back(upper);
}

void connectToUsers(Layers& layers, int node, const std::vector<int>& users, int laneLength) {
  const int top = layers.cells[node].layer;
  std::vector<int> trunk = {node};
  for (int step = 1; step <= laneLength; ++step) {
    trunk.push_back(addCell(layers, {.node = node, .isLane = true, .layer = top + step}));
    link(layers, trunk[step - 1], trunk[step]);
  }
  for (const int user : users) {
    const int step = layers.cells[user].layer - top - 1;
    if (step <= laneLength) {
      link(layers, trunk[step], user);
    } else {
      layers.unrouted.emplace_back(node, user);
    }
  }
}

// Sorts a row by the mean position of each cell's neighbours on one side. Cells with none stay where they
// are.
void sortRow(Layers& layers, std::vector<int>& row, std::vector<int> Layers::Cell::* side) {
  std::vector<std::tuple<double, int, int>> movable;  // Mean, present position and cell.
  for (const int cell : row) {
    const std::vector<int>& neighbours = layers.cells[cell].*side;
    double sum = 0;
    for (const int neighbour : neighbours) {
      sum += layers.cells[neighbour].position;
    }
    if (!neighbours.empty()) {
      movable.emplace_back(sum / static_cast<double>(neighbours.size()), layers.cells[cell].position, cell);
    }
  }
  std::ranges::sort(movable);
  auto next = movable.begin();
  for (int position = 0; position < std::ssize(row); ++position) {
    if (!(layers.cells[row[position]].*side).empty()) {
      row[position] = std::get<2>(*next++);
    }
    layers.cells[row[position]].position = position;
  }
}

// The last sweep goes down: a lane cell has one cell above it, so no two lanes cross afterwards.
void orderRows(Layers& layers) {
  for (int round = 0; round <= kOrderingRounds; ++round) {
    for (auto row = layers.rows.rbegin(); round > 0 && row != layers.rows.rend(); ++row) {
      sortRow(layers, *row, &Layers::Cell::below);
    }
    for (std::vector<int>& row : layers.rows) {
      sortRow(layers, row, &Layers::Cell::above);
    }
  }
}

}  // namespace

Layers makeLayers(const std::vector<LayoutNode>& nodes) {
  const Users users = usersOf(nodes);
  const std::vector<int> layerOf = assignLayers(nodes, users);
  const std::vector<int> lengths = laneLengths(users, layerOf);

  Layers layers;
  for (int node = 0; node < std::ssize(nodes); ++node) {
    addCell(layers, {.node = node, .width = nodes[node].size.width(), .layer = layerOf[node]});
  }
  for (int node = 0; node < std::ssize(nodes); ++node) {
    connectToUsers(layers, node, users[node], lengths[node]);
  }
  orderRows(layers);
  return layers;
}

}  // namespace hone
