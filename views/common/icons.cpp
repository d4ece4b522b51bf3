#include "views/common/icons.h"

#include <QFile>
#include <QIconEngine>
#include <QPainter>
#include <QPixmapCache>
#include <QSvgRenderer>

#include "views/common/theme.h"

namespace hone {
namespace {

class ThemedIcon : public QIconEngine {
 public:
  explicit ThemedIcon(QString name) : name_(std::move(name)) {}

  QIconEngine* clone() const override { return new ThemedIcon(name_); }

  void paint(QPainter* painter, const QRect& area, QIcon::Mode mode, QIcon::State state) override {
    painter->drawPixmap(area, pixmap(area.size() * painter->device()->devicePixelRatioF(), mode, state));
  }

  QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State /*state*/) override {
    const QString color = colorFor(mode).name();
    const QString key =
        QStringLiteral("icon %1 %2 %3 %4").arg(name_, color).arg(size.width()).arg(size.height());
    QPixmap drawn;
    if (size.isEmpty() || QPixmapCache::find(key, &drawn)) {
      return drawn;
    }
    drawn = QPixmap(size);
    drawn.fill(Qt::transparent);
    if (QFile file(":/icons/" + name_ + ".svg"); file.open(QFile::ReadOnly)) {
      QPainter painter(&drawn);
      QSvgRenderer(file.readAll().replace("currentColor", color.toLatin1())).render(&painter);
    } else {
      qWarning("there is no icon called %s", qPrintable(name_));
    }
    QPixmapCache::insert(key, drawn);
    return drawn;
  }

 private:
  QColor colorFor(QIcon::Mode mode) const {
    if (mode == QIcon::Disabled) {
      return theme().tint(theme().wire, 0.7F);
    }
    return name_ == "error" ? theme().red : (name_ == "warning" ? theme().amber : theme().text);
  }

  QString name_;
};

}  // namespace

QIcon icon(const char* name) { return QIcon(new ThemedIcon(name)); }

}  // namespace hone
