#include "driver/project/project.h"

#include "codegen/targets.h"
#include "driver/compile/recorded_choices.h"
#include "driver/options/shared_fields.h"

namespace hone {

Fields recordFieldsOf(Project& project) {
  return {
      targetField(project.target),
      threadsField(project.threads,
                   Field::tr("Use the records that were tuned for the nearest number of threads")),
      {.name = "tuning_records",
       .member = &project.tuningRecords,
       .flag = "--tuning-records",
       .valueName = "DB",
       .help = "A database written by `hone tune`"},
      {.name = "run",
       .member = &project.run,
       .flag = "--run",
       .valueName = "ID",
       .help = "Use the records of this run only"},
  };
}

Fields fieldsOf(Project& project) {
  return joined({{{.name = "model", .member = &project.model}},
                 fieldsOf(project.opening),
                 recordFieldsOf(project),
                 fieldsOf(project.library),
                 {keptSchedulesField(project)},
                 fieldsOf(project.work)});
}

Model openModelOf(const Project& project, const Progress& progress,
                  std::function<void(const Model&)> onStep) {
  OpenOptions options = openOptionsOf(project.opening);
  options.onStep = std::move(onStep);
  // Without records the target does not matter, and it may name a GPU that this machine lacks.
  if (std::error_code absent; !std::filesystem::exists(project.tuningRecords, absent)) {
    return openModel(project.model, parseInputShapes(project.opening.inputShapes), progress, options);
  }
  const CompileOptions compiling = compileOptionsOf(project, {});
  options.recordedChoices = answersIn(choiceRecordsFor(compiling));
  return withRecordedChoices(
      openModel(project.model, parseInputShapes(project.opening.inputShapes), progress, options),
      options.recordedChoices, compiling, progress);
}

CompileOptions compileOptionsOf(const Project& project, const std::vector<UnfitSchedule>& unfit) {
  CompileOptions options{project.library};
  options.target = resolveTarget(project.target);
  options.threads = project.threads;
  options.schedules = project.schedules;
  for (const UnfitSchedule& schedule : unfit) {
    options.schedules.erase(schedule.key);
  }
  // The records file has a name from the start, but exists only after the first run. A chosen run needs it.
  if (std::error_code absent; project.run || std::filesystem::exists(project.tuningRecords, absent)) {
    options.tuningRecords = project.tuningRecords;
    options.run = project.run;
  }
  return options;
}

}  // namespace hone
