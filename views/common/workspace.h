#pragma once

#include <QWidget>
#include <memory>

#include "views/common/job.h"

namespace hone {

struct Model;
using ModelPtr = std::shared_ptr<const Model>;

// One page of the window. The window gives it a tab, and makes a menu of its actions().
class Workspace : public QWidget {
  Q_OBJECT

 public:
  virtual void setModel(const ModelPtr& model) = 0;

 signals:
  void failed(const QString& headline, const hone::Problem& problem);
};

}  // namespace hone
