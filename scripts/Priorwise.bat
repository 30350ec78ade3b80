@echo off
rem Double-click in Windows to open Priorwise, first installing whatever is missing.
setlocal
set "CHECK=import sys; sys.exit(sys.version_info < (3, 11))"
set "PYTHON=py -3"
%PYTHON% -c "%CHECK%" >nul 2>nul && goto found
set "PYTHON=python"
%PYTHON% -c "%CHECK%" >nul 2>nul && goto found
echo Priorwise needs Python 3.11 or later. Get it from https://www.python.org/downloads/
pause
exit /b 1

:found
%PYTHON% "%~dp0set_up.py" start %*
set "STATUS=%errorlevel%"
rem After a double-click the console would close before the message could be read.
if not "%STATUS%"=="0" if "%~1"=="" pause
exit /b %STATUS%
