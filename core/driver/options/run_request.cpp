#include "driver/options/run_request.h"

#include "driver/options/field.h"

namespace hone {
namespace {

Fields pictureFields(PictureOptions& picture) {
  return {
      {.name = "file", .member = &picture.file},
      {.name = "size", .member = &picture.shorterSide, .range = {.most = PictureOptions::kLongestSide}},
      {.name = "mean", .member = &picture.mean},
      {.name = "deviation", .member = &picture.deviation},
      {.name = "blue_first", .member = &picture.blueFirst},
  };
}

}  // namespace

// A picture's editors follow the model's input, so the form makes those itself, as it does the tolerances'.
Fields fieldsOf(RunRequest& request) {
  return {
      {.name = "source",
       .member = &request.source,
       .label = Field::tr("Source"),
       .choices = {{"random", Field::tr("Random values")},
                   {"arrays", Field::tr("A sample")},
                   {"picture", Field::tr("A picture")}}},
      {.name = "arrays", .member = &request.inputs},
      {.name = "picture", .nested = pictureFields(request.picture)},
      {.name = "labels",
       .member = &request.labels,
       .label = Field::tr("Labels"),
       .unset = Field::tr("Optional; one label a line"),
       .fileFilter = Field::tr("Text files (*.txt)")},
      {.name = "seed",
       .member = &request.seed,
       .flag = "--seed",
       .valueName = "N",
       .help = Field::tr("Fixes the numbers that the model's random operators draw"),
       .label = Field::tr("Seed"),
       .unset = Field::tr("New each time")},
      {.name = "reference",
       .member = &request.reference,
       .label = Field::tr("Compare with"),
       .choices = {{"none", Field::tr("Nothing")},
                   {"unoptimised", Field::tr("The unoptimised graph")},
                   {"arrays", Field::tr("Outputs from a file")}}},
      {.name = "expected",
       .member = &request.expected,
       .label = Field::tr("File"),
       .unset = Field::tr("An .npz file, by output name or output_0, …"),
       .fileFilter = Field::tr("NumPy archives (*.npz)")},
      {.name = "relative_tolerance", .member = &request.relativeTolerance, .range = {.least = 0}},
      {.name = "absolute_tolerance", .member = &request.absoluteTolerance, .range = {.least = 0}},
      {.name = "timing", .member = &request.times, .label = Field::tr("Time it, tuned beside untuned")},
  };
}

}  // namespace hone
