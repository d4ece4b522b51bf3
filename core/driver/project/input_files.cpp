#include "driver/project/input_files.h"

#include "import/darknet/import.h"
#include "support/extension.h"

namespace hone {

InputFiles inputFilesOf(const Project& project, const InputFiles& others) {
  const bool hasOwnWeights = project.opening.weights.empty() && hasExtension(project.model, ".cfg");
  InputFiles files{project.model, project.tuningRecords,
                   hasOwnWeights ? weightsBeside(project.model) : project.opening.weights};
  files.insert(files.end(), project.opening.samples.begin(), project.opening.samples.end());
  files.insert(files.end(), others.begin(), others.end());
  return files;
}

}  // namespace hone
