#include "views/run/sample_row.h"

#include "views/common/file_list.h"
#include "views/common/text.h"

namespace hone {

SampleRow::SampleRow(Document& document, const QString& idPrefix)
    : shown_{.samples = document.settings().opening.samples},
      editors_(fieldsOf(shown_), idPrefix, [&document] { return toPath(document.file()); }) {
  connect(&editors_, &FieldEditors::edited, this, [this, &document] {
    Project changed = document.settings();
    changed.opening.samples = shown_.samples;
    document.setSettings(changed);
  });
  connect(&document, &Document::settingsChanged, this, [this, &document] {
    shown_.samples = document.settings().opening.samples;
    editors_.showValues();
  });
}

FileList* SampleRow::addTo(QFormLayout* form) {
  return qobject_cast<FileList*>(editors_.addRow(form, "samples"));
}

}  // namespace hone
