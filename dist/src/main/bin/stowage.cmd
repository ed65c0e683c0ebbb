@echo off
rem Runs Stowage. STOWAGE_JAVA_OPTS adds JVM flags.
setlocal

set "java=java"
if defined JAVA_HOME set "java=%JAVA_HOME%\bin\java"
set "command=%~1"
if not defined command set "command=none"

for /f "usebackq eol=# tokens=1,2,*" %%a in ("%~dp0jvm-flags") do for %%n in (%%a) do (
  if "%%n"=="any" set "collector=%%b" & set "flags=%%c"
  if "%%n"=="%command%" set "collector=%%b" & set "flags=%%c"
)
set "given=_%STOWAGE_JAVA_OPTS% %JAVA_TOOL_OPTIONS% %JDK_JAVA_OPTIONS% "
if not "%given:GC =%"=="%given%" set "collector="

"%java%" -XX:-UsePerfData -XX:+UseCompactObjectHeaders --enable-native-access=ALL-UNNAMED %collector% %flags% %STOWAGE_JAVA_OPTS% -jar "%~dp0..\lib\stowage.jar" %*
exit /b %errorlevel%
