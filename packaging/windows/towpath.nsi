; Installs for one user, so it needs no administrator. installer.py defines the names that are not defined here.
Unicode true
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma
Name "Towpath"
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\Towpath"

VIProductVersion "${NUMBERS}"
VIAddVersionKey /LANG=1033 "ProductName" "Towpath"
VIAddVersionKey /LANG=1033 "FileDescription" "Towpath installer"
VIAddVersionKey /LANG=1033 "ProductVersion" "${VERSION}"
VIAddVersionKey /LANG=1033 "FileVersion" "${VERSION}"
VIAddVersionKey /LANG=1033 "LegalCopyright" "${COPYRIGHT}"

!include LogicLib.nsh
!include MUI2.nsh
!include Win\COM.nsh
!include Win\Propkey.nsh

!define WINDOW "$INSTDIR\towpathw.exe"
!define SHORTCUT "$SMPROGRAMS\Towpath.lnk"
!define CLASSES "Software\Classes"
!define WINDOWS "Software\Microsoft\Windows\CurrentVersion"
!define LISTING "${WINDOWS}\Uninstall\Towpath"

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "${WINDOW}"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; A running program cannot be deleted, which is how we know that it runs.
!macro RemoveProgram
  ${Do}
    ClearErrors
    Delete "${WINDOW}"
    Delete "$INSTDIR\towpath.exe"
    ${IfNot} ${Errors}
      ${Break}
    ${EndIf}
    MessageBox MB_RETRYCANCEL "Towpath is running. Choose Quit from its menu in the tray." /SD IDCANCEL IDRETRY +2
    Abort
  ${Loop}
  RMDir /r "$INSTDIR\_internal"
!macroend

!macro ChangePath OPTIONS
  nsExec::ExecToLog '"$SYSDIR\WindowsPowerShell\v1.0\powershell.exe" -NoProfile -ExecutionPolicy Bypass -File "$INSTDIR\path.ps1" ${OPTIONS}'
  Pop $0
  SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=1000
!macroend

!macro Opens CLASS DESCRIPTION
  WriteRegStr HKCU "${CLASSES}\${CLASS}" "" "${DESCRIPTION}"
  WriteRegStr HKCU "${CLASSES}\${CLASS}\DefaultIcon" "" "${WINDOW},0"
  ; After "--", nothing in a link can be taken for an option.
  WriteRegStr HKCU "${CLASSES}\${CLASS}\shell\open\command" "" '"${WINDOW}" -- "%1"'
!macroend

!macro AnnounceAssociations
  System::Call 'shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)'
!macroend

; The window sets the same AppUserModelID. Windows then pins it, and names its notifications, by this shortcut.
Function SetShortcutAppId
  ; 2 is GPS_READWRITE.
  System::Call 'shell32::SHGetPropertyStoreFromParsingName(w "${SHORTCUT}", p 0, i 2, g "${IID_IPropertyStore}", *p .r0) i .r1'
  ${If} $1 <> 0
    DetailPrint "The shortcut could not be given its AppUserModelID (error $1)."
    Return
  ${EndIf}
  System::Call 'shlwapi::SHStrDupW(w "${APP_ID}", *p .r1)'
  System::Call '*${SYSSTRUCT_PROPERTYKEY}(${PKEY_AppUserModel_ID}) p .r2'
  System::Call '*${SYSSTRUCT_PROPVARIANT}(${VT_LPWSTR},, p r1) p .r3'
  ${IPropertyStore::SetValue} $0 '($2, $3)'
  ${IPropertyStore::Commit} $0 ""
  ${IUnknown::Release} $0 ""
  System::Call 'ole32::CoTaskMemFree(p r1)'
  System::Free $2
  System::Free $3
FunctionEnd

Section
  !insertmacro RemoveProgram
  SetOutPath "$INSTDIR"
  File /r "${BUNDLE}\*"
  File "path.ps1"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  CreateShortcut "${SHORTCUT}" "${WINDOW}"
  Call SetShortcutAppId
  !insertmacro ChangePath ""

  ; Offered in "Open with" and in Default apps. What the user has chosen there stays.
  !insertmacro Opens "Towpath.opml" "OPML subscription list"
  !insertmacro Opens "Towpath.feed" "Feed link"
  WriteRegStr HKCU "${CLASSES}\.opml\OpenWithProgids" "Towpath.opml" ""
  WriteRegStr HKCU "${CLASSES}\feed" "URL Protocol" ""
  WriteRegStr HKCU "Software\Towpath\Capabilities" "ApplicationName" "Towpath"
  WriteRegStr HKCU "Software\Towpath\Capabilities" "ApplicationDescription" "A river-of-news feed reader"
  WriteRegStr HKCU "Software\Towpath\Capabilities\FileAssociations" ".opml" "Towpath.opml"
  WriteRegStr HKCU "Software\Towpath\Capabilities\URLAssociations" "feed" "Towpath.feed"
  WriteRegStr HKCU "Software\RegisteredApplications" "Towpath" "Software\Towpath\Capabilities"
  !insertmacro AnnounceAssociations

  WriteRegStr HKCU "${LISTING}" "DisplayName" "Towpath"
  WriteRegStr HKCU "${LISTING}" "DisplayVersion" "${VERSION}"
  WriteRegStr HKCU "${LISTING}" "DisplayIcon" "${WINDOW}"
  WriteRegStr HKCU "${LISTING}" "UninstallString" '"$INSTDIR\uninstall.exe"'
  WriteRegDWORD HKCU "${LISTING}" "NoModify" 1
  WriteRegDWORD HKCU "${LISTING}" "NoRepair" 1
SectionEnd

; Feeds and stories are kept elsewhere, and stay.
Section Uninstall
  !insertmacro RemoveProgram
  !insertmacro ChangePath "-Remove"
  Delete "$INSTDIR\path.ps1"
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  Delete "${SHORTCUT}"
  DeleteRegValue HKCU "${WINDOWS}\Run" "towpath"
  DeleteRegValue HKCU "${CLASSES}\.opml\OpenWithProgids" "Towpath.opml"
  DeleteRegValue HKCU "Software\RegisteredApplications" "Towpath"
  DeleteRegKey HKCU "${CLASSES}\Towpath.opml"
  DeleteRegKey HKCU "${CLASSES}\Towpath.feed"
  DeleteRegKey HKCU "Software\Towpath"
  DeleteRegKey HKCU "${LISTING}"
  !insertmacro AnnounceAssociations
SectionEnd
