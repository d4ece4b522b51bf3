#include "views/common/field_editors.h"

#include <QCheckBox>
#include <QComboBox>
#include <QCoreApplication>
#include <QFormLayout>
#include <QLineEdit>
#include <QScopedValueRollback>
#include <QSpinBox>
#include <algorithm>
#include <cmath>

#include "support/error.h"
#include "views/common/file_field.h"
#include "views/common/file_list.h"
#include "views/common/text.h"

namespace hone {
namespace {

using Kind = FieldMember::Kind;

// A spin box is as wide as its largest number.
constexpr double kLargestWhole = 999'999'999;
constexpr double kLargestReal = 999'999;
constexpr double kMegabyte = 1e6;

QString idOf(QString prefix, std::string_view name) {
  for (QString word : toQString(name).split('_')) {
    prefix += prefix.isEmpty() ? word : word.replace(0, 1, word[0].toUpper());
  }
  return prefix;
}

}  // namespace

QString translated(const char* fieldText) { return QCoreApplication::translate("Field", fieldText); }

QString choiceLabel(const Field& field, std::string_view choice) {
  const auto found = std::ranges::find(field.choices, choice, &Field::Choice::name);
  return found == field.choices.end() || found->label == nullptr ? toQString(choice)
                                                                 : translated(found->label);
}

FieldEditors::FieldEditors(Fields fields, QString idPrefix, std::function<std::filesystem::path()> modelFile)
    : fields_(std::move(fields)), idPrefix_(std::move(idPrefix)), modelFile_(std::move(modelFile)) {}

QWidget* FieldEditors::addRow(QFormLayout* form, std::string_view name, const QString& label) {
  const Field field = fieldNamed(fields_, name);
  const QString id = idOf(idPrefix_, name);
  const QScopedValueRollback notByTheUser(isShowing_, true);
  Row& row = rows_.emplace_back(makeRow(field, id));
  row.name = field.name;
  row.showValue();
  if (field.member.kind != Kind::Path && field.member.kind != Kind::Paths) {
    row.editor->setObjectName(id);
  }
  if (field.member.kind == Kind::Switch) {
    form->addRow(row.editor);
  } else {
    form->addRow(label.isEmpty() ? translated(field.label) : label, row.editor);
    form->labelForField(row.editor)->setToolTip(translated(field.help));
  }
  row.editor->setToolTip(translated(field.help));
  return row.editor;
}

void FieldEditors::addOtherRows(QFormLayout* form) {
  for (const Field& field : fields_) {
    if (field.label != nullptr && std::ranges::count(rows_, field.name, &Row::name) == 0) {
      addRow(form, field.name);
    }
  }
}

QWidget* FieldEditors::editorOf(std::string_view name) const {
  const auto row = std::ranges::find(rows_, name, &Row::name);
  expect(row != rows_.end(), "the field has a row");
  return row->editor;
}

void FieldEditors::showValues() {
  const QScopedValueRollback notByTheUser(isShowing_, true);
  for (const Row& row : rows_) {
    row.showValue();
  }
}

void FieldEditors::take(const Field& field, const FieldValue& value) {
  if (!isShowing_) {
    field.setValue(value);
    emit edited();
  }
}

FieldEditors::Row FieldEditors::makeRow(const Field& field, const QString& id) {
  if (!field.choices.empty()) {
    return makeChoice(field);
  }
  switch (field.member.kind) {
    case Kind::Switch:
      return makeSwitch(field);
    case Kind::Whole:
      return field.unit == Field::Unit::Bytes ? makeRealNumber(field) : makeWholeNumber(field);
    case Kind::Real:
      return makeRealNumber(field);
    case Kind::Path:
      return makePath(field, id);
    case Kind::Paths:
      return makePaths(field, id);
    default:
      return field.suggestions.empty() ? makeText(field) : makeSuggestions(field);
  }
}

FieldEditors::Row FieldEditors::makeSwitch(const Field& field) {
  auto* box = new QCheckBox(translated(field.label));
  connect(box, &QCheckBox::toggled, this, [this, field](bool isOn) { take(field, isOn); });
  return {.editor = box, .showValue = [box, field] { box->setChecked(field.value().get<bool>()); }};
}

FieldEditors::Row FieldEditors::makeChoice(const Field& field) {
  auto* box = new QComboBox;
  if (field.member.isOptional) {
    box->addItem(translated(field.unset), QStringLiteral(""));
  }
  for (const Field::Choice& choice : field.choices) {
    box->addItem(choiceLabel(field, choice.name), toQString(choice.name));
  }
  connect(box, &QComboBox::currentIndexChanged, this, [this, box, field] {
    const std::string name = box->currentData().toString().toStdString();
    take(field, name.empty() ? FieldValue() : field.valueOf(name));
  });
  return {.editor = box,
          .showValue = [box, field] { box->setCurrentIndex(box->findData(toQString(field.text()))); }};
}

// An empty text stands for the first suggestion.
FieldEditors::Row FieldEditors::makeSuggestions(const Field& field) {
  auto* box = new QComboBox;
  box->setEditable(true);
  box->setInsertPolicy(QComboBox::NoInsert);
  box->setCompleter(nullptr);  // It would turn x86-64 into a longer name.
  for (const std::string& suggestion : field.suggestions) {
    box->addItem(toQString(suggestion));
  }
  const auto typed = [box, field] {
    const std::string text = box->currentText().trimmed().toStdString();
    return text.empty() ? field.suggestions.front() : text;
  };
  connect(box, &QComboBox::currentTextChanged, this, [this, field, typed] { take(field, typed()); });
  return {.editor = box, .showValue = [box, field, typed] {
            if (typed() != field.text()) {
              box->setEditText(toQString(field.text()));
            }
          }};
}

// In both kinds of spin box, a value that is unset is shown at 0, which then lies below the field's range.
FieldEditors::Row FieldEditors::makeWholeNumber(const Field& field) {
  auto* box = new QSpinBox;
  box->setRange(field.member.isOptional ? 0 : static_cast<int>(std::max(field.range.least, 0.0)),
                static_cast<int>(std::min(field.range.most, kLargestWhole)));
  box->setSpecialValueText(translated(field.unset));
  connect(box, &QSpinBox::valueChanged, this, [this, field](int number) {
    take(field, field.member.isOptional && number == 0 ? FieldValue() : FieldValue(number));
  });
  return {.editor = box, .showValue = [box, field] {
            const double number = field.value().is_null() ? 0 : field.value().get<double>();
            if (number != box->value()) {
              box->setValue(static_cast<int>(std::min(number, kLargestWhole)));
            }
          }};
}

FieldEditors::Row FieldEditors::makeRealNumber(const Field& field) {
  const bool isSize = field.unit == Field::Unit::Bytes;
  const double step = std::pow(10, -field.decimals);
  const double least = std::max(field.range.least + (field.range.excludesLeast ? step : 0), -kLargestReal);
  auto* box = new QDoubleSpinBox;
  box->setDecimals(field.decimals);
  box->setRange(field.unset != nullptr ? 0 : least, std::min(field.range.most, kLargestReal));
  box->setSpecialValueText(translated(field.unset));
  box->setSuffix(isSize ? " MB" : field.unit == Field::Unit::Decibels ? " dB" : "");
  const auto typed = [box, field, isSize] {
    if (field.member.isOptional && box->value() == 0) {
      return FieldValue();
    }
    return isSize ? FieldValue(std::llround(box->value() * kMegabyte)) : FieldValue(box->value());
  };
  connect(box, &QDoubleSpinBox::valueChanged, this, [this, field, typed] { take(field, typed()); });
  return {.editor = box, .showValue = [box, field, typed, isSize, step] {
            if (const FieldValue value = field.value(); value != typed()) {
              const double number = value.is_null() ? 0 : value.get<double>() / (isSize ? kMegabyte : 1);
              box->setValue(number > 0 ? std::max(number, step) : number);  // A small limit is still a limit.
            }
          }};
}

FieldEditors::Row FieldEditors::makePath(const Field& field, const QString& id) {
  auto* file = new FileField(modelFile_, id, translated(field.label), translated(field.fileFilter));
  file->editor()->setPlaceholderText(translated(field.unset));
  connect(file, &FileField::changed, this, [this, file, field] { take(field, file->path().string()); });
  return {.editor = file, .showValue = [file, field] { file->setPath(field.text()); }};
}

FieldEditors::Row FieldEditors::makePaths(const Field& field, const QString& id) {
  auto* list = new FileList(modelFile_, id, translated(field.label), translated(field.fileFilter));
  connect(list, &FileList::changed, this, [this, list, field] {
    FieldValue files = FieldValue::array();
    for (const QString& file : list->files()) {
      files.push_back(toPath(file).string());
    }
    take(field, files);
  });
  return {.editor = list, .showValue = [list, field] {
            QStringList files;
            for (const std::string& file : field.value().get<std::vector<std::string>>()) {
              files << pathText(file);
            }
            list->setFiles(files);
          }};
}

FieldEditors::Row FieldEditors::makeText(const Field& field) {
  auto* line = new QLineEdit;
  line->setPlaceholderText(translated(field.unset));
  const auto typed = [line] { return line->text().trimmed().toStdString(); };
  connect(line, &QLineEdit::textChanged, this, [this, field, typed] {
    take(field,
         field.member.kind == Kind::Texts && typed().empty() ? FieldValue::array() : field.valueOf(typed()));
  });
  return {.editor = line, .showValue = [line, field, typed] {
            if (typed() != field.text()) {
              line->setText(toQString(field.text()));
            }
          }};
}

}  // namespace hone
