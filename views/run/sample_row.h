#pragma once

#include "views/common/document.h"
#include "views/common/field_editors.h"

namespace hone {

class FileList;

// A form's row for the model's one list of samples. An edit goes straight to the document's settings.
class SampleRow : public QObject {
 public:
  // The list is named `idPrefix` + "Samples".
  SampleRow(Document& document, const QString& idPrefix);

  FileList* addTo(QFormLayout* form);

 private:
  ModelOptions shown_;
  FieldEditors editors_;
};

}  // namespace hone
