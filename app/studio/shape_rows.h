#pragma once

#include <QObject>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "driver/options/model_options.h"

class QCheckBox;
class QFormLayout;
class QLineEdit;

namespace hone {

// The rows of Model Settings that give shapes: one for each open dimension, and for a model with few inputs,
// or on request, one for each input's whole shape.
class ShapeRows : public QObject {
  Q_OBJECT

 public:
  // `model` is null if it could not be opened. Then only what `options` name has rows.
  void addTo(QFormLayout* form, const ModelOptions& options, const Model* model);

  QString complaint() const;  // Empty if every field can be read.
  void writeTo(ModelOptions& options) const;

 signals:
  void edited();

 private:
  struct Dimension {
    std::string name;
    QLineEdit* size = nullptr;
    QCheckBox* isFixed = nullptr;
    std::string position;  // Empty if it is not known, or is the name.
  };
  using ShapeFields = std::map<std::string, QLineEdit*>;  // By input.

  void addDimensions(QFormLayout* form, const ModelOptions& options, const Model* model);
  Dimension& addDimension(const std::string& name, std::optional<int64_t> size);
  void addInputShapes(QFormLayout* form, const ModelOptions& options, const Model* model);
  void addShapeFields(QFormLayout* form, const char* id, const InputShapes& given,
                      const std::map<std::string, QString>& hints, ShapeFields& fields);
  QLineEdit* makeField(const QString& id, const std::string& name, const QString& text);

  std::vector<Dimension> dimensions_;
  ShapeFields shapes_;
  ShapeFields typicalShapes_;  // With a model, the dimensions' rows show these.
  bool isEdited_ = false;
};

}  // namespace hone
