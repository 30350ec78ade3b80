; Installs for the current user, so it needs no administrator. windows.py defines the names in capitals.
Unicode true
!ifdef TARGET
  Target ${TARGET}
!endif
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma
Name "Priorwise"
OutFile "${OUT}"
InstallDir "$LOCALAPPDATA\Programs\Priorwise"

!define WINDOW "$INSTDIR\priorwisew.exe"
!define TYPE "Software\Classes\Priorwise.Project"
!define LISTING "Software\Microsoft\Windows\CurrentVersion\Uninstall\Priorwise"
!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "${WINDOW}"

!include MUI2.nsh
!include LogicLib.nsh
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; A running program cannot be opened for writing. Opening it to append changes nothing.
!macro AwaitClosing PROGRAM
  ${DoWhile} ${FileExists} "${PROGRAM}"
    ClearErrors
    FileOpen $0 "${PROGRAM}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    MessageBox MB_RETRYCANCEL "Priorwise is open. Save your work and close it, then choose Retry." /SD IDCANCEL IDRETRY +2
    Abort "Nothing was changed."
  ${Loop}
!macroend

; Taking a running program's libraries away would crash it with the user's work unsaved.
!macro RemoveProgram
  !insertmacro AwaitClosing "${WINDOW}"
  !insertmacro AwaitClosing "$INSTDIR\priorwise.exe"
  !include "${REMOVALS}"
!macroend

!macro AnnounceFileTypes
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Section
  !insertmacro RemoveProgram
  SetOutPath "$INSTDIR"
  File /r "${APP}\*"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  SetOutPath "$DOCUMENTS" ; the shortcut's working folder
  CreateShortcut "$SMPROGRAMS\Priorwise.lnk" "${WINDOW}"

  WriteRegStr HKCU "Software\Classes\.priorwise" "" "Priorwise.Project"
  WriteRegStr HKCU "${TYPE}" "" "Priorwise project"
  WriteRegStr HKCU "${TYPE}\DefaultIcon" "" "${WINDOW},0"
  WriteRegStr HKCU "${TYPE}\shell\open\command" "" '"${WINDOW}" "%1"'
  !insertmacro AnnounceFileTypes

  WriteRegStr HKCU "${LISTING}" "DisplayName" "Priorwise"
  WriteRegStr HKCU "${LISTING}" "DisplayVersion" "${VERSION}"
  WriteRegStr HKCU "${LISTING}" "DisplayIcon" "${WINDOW}"
  WriteRegStr HKCU "${LISTING}" "UninstallString" '"$INSTDIR\uninstall.exe"'
  WriteRegDWORD HKCU "${LISTING}" "NoModify" 1
  WriteRegDWORD HKCU "${LISTING}" "NoRepair" 1
SectionEnd

Section Uninstall
  !insertmacro RemoveProgram
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\Priorwise.lnk"
  DeleteRegKey HKCU "Software\Classes\.priorwise"
  DeleteRegKey HKCU "${TYPE}"
  DeleteRegKey HKCU "${LISTING}"
  !insertmacro AnnounceFileTypes
SectionEnd
