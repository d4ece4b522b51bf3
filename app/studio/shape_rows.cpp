#include "app/studio/shape_rows.h"

#include <fmt/format.h>

#include <QCheckBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QScrollArea>
#include <algorithm>

#include "driver/model/given_sizes.h"
#include "driver/model/shape_text.h"
#include "import/model/input_shapes.h"
#include "support/error.h"
#include "views/common/text.h"
#include "views/common/widgets.h"

namespace hone {
namespace {

constexpr size_t kMostShownUnasked = 3;
constexpr size_t kRowsWithoutScrolling = 5;
constexpr int kMostNameWidth = 220;
constexpr int kGap = 8;

std::vector<std::string> wordsOf(const std::vector<int64_t>& extents) {
  std::vector<std::string> words;
  for (const int64_t extent : extents) {
    words.push_back(extent == onnx_import::kOpenDimension ? "?" : std::to_string(extent));
  }
  return words;
}

QString shapeText(const std::vector<std::string>& sizes) {
  return toQString(fmt::to_string(fmt::join(sizes, " × ")));
}

// A Chinese keyboard gives wide commas and digits. Throws UserError.
std::vector<int64_t> sizesIn(const QLineEdit* field) {
  return onnx_import::parseShape(field->text().normalized(QString::NormalizationForm_KC).toStdString());
}

struct GivenShapes {
  InputShapes ofInputs;
  InputShapes ofDimensions;
};

GivenShapes parsed(const std::string& text) {
  GivenShapes given;
  try {
    for (const auto& [name, extents] : parseInputShapes(text)) {
      const bool isDimension = extents.size() == 1 && text.find(name + '=') != std::string::npos;
      (isDimension ? given.ofDimensions : given.ofInputs)[name] = extents;
    }
  } catch (const UserError&) {
    return {};  // The problems list has the reason, and these rows replace the text.
  }
  return given;
}

QLabel* nameLabel(const std::string& name, const char* role = "") {
  QLabel* label = makeLabel({}, role);
  label->setText(label->fontMetrics().elidedText(toQString(name), Qt::ElideMiddle, kMostNameWidth));
  return label;
}

void addHeading(QFormLayout* form, const QString& title, const QString& explanation) {
  form->addRow(makeLabel(title, "heading"));
  form->addRow(makeLabel(explanation, "muted"));
}

// `form` itself, or for many rows one that scrolls inside it.
QFormLayout* formFor(size_t rows, QFormLayout* form) {
  if (rows <= kRowsWithoutScrolling) {
    return form;
  }
  auto* area = new QScrollArea;
  area->setWidgetResizable(true);
  area->setWidget(new QWidget);
  area->setFixedHeight(static_cast<int>(kRowsWithoutScrolling) * QLineEdit().sizeHint().height());
  form->addRow(area);
  return new QFormLayout(area->widget());
}

void appendShapes(const std::map<std::string, QLineEdit*>& fields, std::vector<std::string>& entries) {
  for (const auto& [name, field] : fields) {
    if (const std::vector<int64_t> sizes = sizesIn(field); !sizes.empty()) {
      entries.push_back(fmt::format("{}:[{}]", name, fmt::join(wordsOf(sizes), ",")));
    }
  }
}

}  // namespace

void ShapeRows::addTo(QFormLayout* form, const ModelOptions& options, const Model* model) {
  if (model != nullptr && model->isLoopProgram()) {
    return;
  }
  connect(this, &ShapeRows::edited, this, [this] { isEdited_ = true; });
  isEdited_ = model == nullptr;
  addDimensions(form, options, model);
  addInputShapes(form, options, model);
  if (const InputShapes typical = parsed(options.typicalShapes).ofInputs;
      model == nullptr && !typical.empty()) {
    addHeading(form, tr("Typical shapes"),
               tr("The library takes any size of an open dimension, and is planned for these."));
    addShapeFields(form, "typical:", typical, {}, typicalShapes_);
  }
}

void ShapeRows::addDimensions(QFormLayout* form, const ModelOptions& options, const Model* model) {
  if (model == nullptr) {
    for (const auto& [name, size] : parsed(options.typicalShapes).ofDimensions) {
      addDimension(name, size[0]);
    }
  } else {
    for (const OpenDimension& open : openDimensionsOf(*model)) {
      const int64_t size = typicalExtent(open.symbol);
      const bool isTyped = !open.isGuessed && !options.typicalShapes.empty();
      Dimension& row = addDimension(open.name, isTyped ? std::optional(size) : std::nullopt);
      row.position = open.position == open.name ? "" : open.position;
      if (!isTyped) {
        row.size->setPlaceholderText(
            (open.isGuessed ? tr("%1, guessed") : tr("%1, from the first sample")).arg(size));
      }
      connect(row.isFixed, &QCheckBox::toggled, row.size, [field = row.size, size](bool isFixed) {
        if (isFixed && field->text().isEmpty()) {
          field->setText(QString::number(size));
        }
      });
    }
  }
  for (const auto& [name, size] : parsed(options.inputShapes).ofDimensions) {
    if (size[0] != onnx_import::kOpenDimension) {
      addDimension(name, size[0]).isFixed->setChecked(true);
    }
  }
  if (dimensions_.empty()) {
    return;
  }
  addHeading(form, tr("Dimensions"),
             tr("The library is planned for these sizes, and takes any other unless you fix one."));
  form = formFor(dimensions_.size(), form);
  for (const Dimension& dimension : dimensions_) {
    connect(dimension.isFixed, &QCheckBox::toggled, this, &ShapeRows::edited);
    auto* row = new QHBoxLayout;
    row->setSpacing(kGap);
    row->addWidget(dimension.size, 1);
    row->addWidget(dimension.isFixed);
    QLabel* position = nameLabel(dimension.position, "muted");
    position->setFixedWidth(kMostNameWidth);
    row->addWidget(position);
    form->addRow(nameLabel(dimension.name), row);
  }
}

ShapeRows::Dimension& ShapeRows::addDimension(const std::string& name, std::optional<int64_t> size) {
  auto* isFixed = new QCheckBox(tr("Fixed"));
  isFixed->setObjectName("fixed:" + toQString(name));
  return dimensions_.emplace_back(
      Dimension{name, makeField("size:", name, size ? QString::number(*size) : QString()), isFixed});
}

void ShapeRows::addInputShapes(QFormLayout* form, const ModelOptions& options, const Model* model) {
  InputShapes given = parsed(options.inputShapes).ofInputs;
  std::map<std::string, QString> declared;
  for (const NamedType& input : model != nullptr ? inputsOf(*model) : std::vector<NamedType>()) {
    std::vector<std::string> sizes;
    for (const Expr& size : input.type.shape) {
      sizes.push_back(dimensionText(size, model->dimensionNames));
    }
    declared[input.name] = shapeText(sizes);
  }
  if (declared.size() == 1 && given.contains("")) {
    given = {{declared.begin()->first, given.at("")}};
  }
  if (declared.empty() && given.empty()) {
    return;
  }
  addHeading(form, tr("Input shapes"),
             tr("Write sizes as 1 × 3 × 224 × 224, with ? to leave one open. An empty field keeps the file's "
                "shape."));
  if (declared.size() <= kMostShownUnasked) {
    addShapeFields(form, "shape:", given, declared, shapes_);
    return;
  }
  addShapeFields(form, "shape:", given, {}, shapes_);
  auto* showAll = new QPushButton(tr("Show All %L1 Inputs").arg(declared.size()));
  showAll->setObjectName("settingsAllInputs");
  showAll->setAutoDefault(false);
  auto* rest = new QFormLayout;
  rest->setSpacing(kGap);
  rest->addRow(showAll);
  rest->setAlignment(showAll, Qt::AlignLeft);
  form->addRow(rest);
  connect(showAll, &QPushButton::clicked, this, [=, this] {
    showAll->hide();
    addShapeFields(rest, "shape:", {}, declared, shapes_);
  });
}

void ShapeRows::addShapeFields(QFormLayout* form, const char* id, const InputShapes& given,
                               const std::map<std::string, QString>& hints, ShapeFields& fields) {
  ShapeFields added;
  for (const auto& [name, extents] : given) {
    added[name] = makeField(id, name, shapeText(wordsOf(extents)));
  }
  for (const auto& [name, hint] : hints) {
    if (!added.contains(name) && !fields.contains(name)) {
      (added[name] = makeField(id, name, {}))->setPlaceholderText(hint);
    }
  }
  form = formFor(added.size(), form);
  for (const auto& [name, field] : added) {
    form->addRow(nameLabel(name), field);
  }
  fields.merge(added);
}

QLineEdit* ShapeRows::makeField(const QString& id, const std::string& name, const QString& text) {
  auto* field = new QLineEdit(text);
  field->setObjectName(id + toQString(name));
  field->setAccessibleName(toQString(name));
  connect(field, &QLineEdit::textChanged, this, &ShapeRows::edited);
  return field;
}

QString ShapeRows::complaint() const {
  std::vector<std::pair<const QLineEdit*, size_t>> fields;  // With the most sizes that each takes.
  for (const Dimension& dimension : dimensions_) {
    fields.emplace_back(dimension.size, 1);
  }
  for (const ShapeFields* shapes : {&shapes_, &typicalShapes_}) {
    std::ranges::for_each(*shapes, [&](const auto& shape) { fields.emplace_back(shape.second, SIZE_MAX); });
  }
  for (const auto& [field, most] : fields) {
    bool isReadable = false;
    try {
      isReadable = sizesIn(field).size() <= most;
    } catch (const UserError&) {
      isReadable = false;
    }
    if (!isReadable) {
      return (most == 1 ? tr("%1: \"%2\" is not a size.") : tr("%1: \"%2\" is not a shape."))
          .arg(field->accessibleName(), field->text());
    }
  }
  return {};
}

void ShapeRows::writeTo(ModelOptions& options) const {
  if (!isEdited_) {
    return;
  }
  std::vector<std::string> fixed;
  std::vector<std::string> typical;
  appendShapes(shapes_, fixed);
  appendShapes(typicalShapes_, typical);
  for (const Dimension& dimension : dimensions_) {
    if (const std::vector<int64_t> size = sizesIn(dimension.size);
        !size.empty() && size[0] != onnx_import::kOpenDimension) {
      (dimension.isFixed->isChecked() ? fixed : typical)
          .push_back(fmt::format("{}={}", dimension.name, size[0]));
    }
  }
  options.inputShapes = fmt::to_string(fmt::join(fixed, " "));
  options.typicalShapes = fmt::to_string(fmt::join(typical, " "));
}

}  // namespace hone
