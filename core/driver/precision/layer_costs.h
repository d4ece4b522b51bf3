#pragma once

#include <span>

#include "driver/compile/compile.h"
#include "driver/precision/precision_report.h"
#include "driver/run/samples.h"

// What each layer of a model takes and does in one precision. Layers of one name count as one.
namespace hone {

using LayerFigures = std::map<std::string, double>;  // By the layer's name.

// Visits the narrowable layers of a graph and of its subgraphs, each with the graph that holds it.
void forEachLayer(const Graph& graph,
                  const std::function<void(const Graph&, const Node&, const std::string&)>& visit);

// In seconds. `library` is the model's.
LayerFigures timeLayers(const Model& model, Library& library, const Sample& inputs, const Progress& progress);

// The largest relative error of a float output.
double errorOf(std::span<const Tensor> outputs, std::span<const Tensor> exact);

// For each of the groups of layers, none of them in a subgraph: the error of the float model's outputs if
// that group alone has the precision. One library serves for all, with each layer in it twice.
std::vector<double> measureEffects(const Model& exact, std::span<const std::vector<std::string>> groups,
                                   Precision precision, std::span<const Sample> samples,
                                   const CompileOptions& compiling, const Progress& progress);

// They outlast the library's next run.
std::vector<Tensor> keptOutputs(Library& library, const Sample& inputs);

}  // namespace hone
