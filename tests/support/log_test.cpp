#include "support/log.h"

#include <QTest>

#include "support/error.h"

using namespace hone;

class LogTest : public QObject {
  Q_OBJECT

  static QStringList linesAt(std::string_view levels, LogLevel least) {
    setLogLevels(levels);
    QStringList lines;
    const LogListener listener(least, [&](LogLevel, std::string_view module, std::string_view message) {
      lines << QString::fromStdString(fmt::format("{} {}", module, message));
    });
    for (const Logger& log : {Logger("search"), Logger("measure")}) {
      log.debug("{}", "{debug}");
      log.info("info {}", 1);
    }
    return lines;
  }

 private slots:
  void eachModuleHasItsLevel() {
    QCOMPARE(linesAt("", LogLevel::Off), QStringList());
    QCOMPARE(linesAt("search=debug", LogLevel::Off), QStringList({"search {debug}", "search info 1"}));
    QCOMPARE(linesAt(" Search = OFF, info,", LogLevel::Off), QStringList("measure info 1"));
  }

  void aListenerMayAskForMore() {
    QCOMPARE(linesAt("off", LogLevel::Info), QStringList({"search info 1", "measure info 1"}));
  }

  void anUnknownLevelIsRefused() { QVERIFY_THROWS_EXCEPTION(UserError, setLogLevels("search=loud")); }
};

QTEST_GUILESS_MAIN(LogTest)
#include "log_test.moc"
