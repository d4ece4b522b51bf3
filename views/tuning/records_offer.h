#pragma once

#include <QWidget>

#include "views/common/document.h"

class QLabel;

namespace hone {

// While the open model has no records, offers those of another that the window has tuned, if the two share
// kernels. That is so for a model that was renamed, or retrained into another file. It is hidden otherwise.
class RecordsOffer : public QWidget {
  Q_OBJECT

 public:
  explicit RecordsOffer(Document& document);

 private:
  void look();

  Document& document_;
  Job job_;
  QLabel* text_;
  QString database_;
};

}  // namespace hone
