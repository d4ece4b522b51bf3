#include "app/studio/start_page.h"

#include <QBoxLayout>
#include <QFileInfo>
#include <QLabel>
#include <QPushButton>
#include <QToolButton>

#include "app/studio/logo.h"
#include "views/common/text.h"
#include "views/common/widgets.h"

namespace hone {

StartPage::StartPage(QAction* open, const QStringList& recentFiles) {
  setRole(this, "surface");
  auto* column = new QVBoxLayout(this);
  column->setSpacing(6);
  const auto add = [column](QWidget* widget, int spaceAbove = 0) {
    column->addSpacing(spaceAbove);
    column->addWidget(widget, 0, Qt::AlignHCenter);
  };

  QLabel* logo = makeLabel();
  logo->setFixedSize(72, 72);
  logo->setScaledContents(true);
  logo->setPixmap(drawLogo(144));
  column->addStretch(2);
  add(logo);
  add(makeLabel(tr("Hone"), "title"));
  add(makeLabel(tr("Step through a model's passes, tune its kernels, and export a fast library.")));
  add(makeButton(open, "primary"), 14);
  add(makeLabel(tr("or drop an .onnx or .hk file on this window"), "muted"));

  if (!recentFiles.isEmpty()) {
    add(makeLabel(tr("Recent"), "heading"), 20);
  }
  for (const QString& file : recentFiles) {
    auto* button = new QPushButton(QFileInfo(file).fileName().replace('&', "&&"));
    button->setFlat(true);
    button->setCursor(Qt::PointingHandCursor);
    button->setToolTip(plainToolTip(file));
    connect(button, &QPushButton::clicked, this, [this, file] { emit fileChosen(file); });
    add(button);
  }
  column->addStretch(3);
}

}  // namespace hone
