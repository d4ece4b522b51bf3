#pragma once

#include <QCoreApplication>
#include <QImage>
#include <array>
#include <optional>

#include "kernel/tensor.h"

namespace hone {

// The defaults are those of most ImageNet classifiers.
struct PictureOptions {
  QString file;
  int shorterSide = 0;  // Scaled to this, the picture's middle is cut out. With 0 it is stretched to fit.
  // For red, green and blue, on values from 0 to 1. An input of bytes takes the pixels as they are.
  std::array<double, 3> mean{0.485, 0.456, 0.406};
  std::array<double, 3> deviation{0.229, 0.224, 0.225};
  bool blueFirst = false;
};

// How a model's input holds a picture.
class PictureInput {
  Q_DECLARE_TR_FUNCTIONS(hone::PictureInput)

 public:
  // Set for floats or bytes in one or three channels, first or last, with or without a batch.
  static std::optional<PictureInput> of(const TensorType& type);

  QSize size() const { return size_; }
  int usualShorterSide() const;

  QImage read(const PictureOptions& options) const;  // At the input's size. Throws UserError.
  Tensor toTensor(const QImage& picture, const PictureOptions& options) const;  // In each item of the batch.

 private:
  TensorType type_;
  QSize size_;
  int channels_ = 3;
  bool channelsLast_ = false;
};

}  // namespace hone
