#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "driver/model/model.h"
#include "driver/tune/tune_options.h"

// Which of a model's tasks a run tunes.
namespace hone {

// Positions in Model::tasks, rising. Throws UserError on a name that is no task's.
std::vector<size_t> chosenTasks(const Model& model, const TuneOptions& options);

// Reads "conv_relu,0,3-5": names, and positions from 0 as `hone inspect` lists them. Throws UserError.
std::vector<std::string> parseTaskList(const Model& model, std::string_view list);

}  // namespace hone
