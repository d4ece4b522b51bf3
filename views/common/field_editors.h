#pragma once

#include <QObject>
#include <filesystem>
#include <functional>
#include <string_view>
#include <vector>

#include "driver/options/field.h"

class QFormLayout;

namespace hone {

QString translated(const char* fieldText);  // A label or a help text of a table. Null gives an empty one.
QString choiceLabel(const Field& field, std::string_view choice);  // Its name, if it has no label.

// A form's rows for a table of fields. An edit goes straight to the struct that the table is bound to, which
// must outlive the rows. A value that an editor cannot show exactly stays as it is until that is edited.
class FieldEditors : public QObject {
  Q_OBJECT

 public:
  // The editor of "weight_bits" is named `idPrefix` + "WeightBits", or "weightBits" with no prefix. A
  // relative path is beside `modelFile`.
  FieldEditors(Fields fields, QString idPrefix, std::function<std::filesystem::path()> modelFile);

  // Returns the editor. A `label` takes the place of the field's, to give it a mnemonic.
  QWidget* addRow(QFormLayout* form, std::string_view name, const QString& label = {});
  void addOtherRows(QFormLayout* form);  // For each field with a label that has no row yet.
  QWidget* editorOf(std::string_view name) const;

  void showValues();  // Call it after changing the struct.

 signals:
  void edited();  // By the user.

 private:
  struct Row {
    std::string_view name;
    QWidget* editor = nullptr;
    std::function<void()> showValue;
  };

  Row makeRow(const Field& field, const QString& id);
  Row makeSwitch(const Field& field);
  Row makeChoice(const Field& field);
  Row makeSuggestions(const Field& field);
  Row makeWholeNumber(const Field& field);
  Row makeRealNumber(const Field& field);
  Row makePath(const Field& field, const QString& id);
  Row makePaths(const Field& field, const QString& id);
  Row makeText(const Field& field);
  void take(const Field& field, const FieldValue& value);

  Fields fields_;
  QString idPrefix_;
  std::function<std::filesystem::path()> modelFile_;
  std::vector<Row> rows_;
  bool isShowing_ = false;
};

}  // namespace hone
