"""Patterns for what programs and publishers add to texts, and no writer meant as part of one."""

# A whole cell, which stands for a missing text.
PLACEHOLDER = (
    r"(?i)^\s*(?:\[[^\[\]0-9,'\x22]+\]|#?n/a|na|nan|null"
    r"|[<\u200e]*(?:media|image|video|audio|sticker|gif) omitted>?"
    r"|#(?:name|value|ref|num|div/0|spill)[!?]|this message was deleted\.?)\s*$"
)
LONGEST_PLACEHOLDER = 40  # bytes

# Files in a message: uuencoded, in Base64, or a key or signature; and the headers of MIME's parts.
ATTACHMENT = (
    r"(?m)^(?:begin [0-7]{3} .*\n)?(?:M[ -`]{60}\r?\n){2}(?:M[ -`]*\r?\n)*"
    r"(?:(?:[ -`]*\r?\n){1,3}end\r?$)?"
    r"|^(?:[A-Za-z0-9+/]{60,76}\r?\n){2,}(?:[A-Za-z0-9+/]+=*\r?$)?"
    r"|data:[a-z]{4,11}/[a-z0-9.+-]{1,40};base64,[A-Za-z0-9+/]+=*"
    r"|^-----(?:BEGIN|END) [A-Z ]+-----(?:\r?\n(?:Version|Hash|Comment): .*)*"
    r"|^--.+(?:\nContent-[A-Za-z-]+:.*(?:\n[ \t]+[a-z]+=.*)*)+"
    r"|This is a multi-?part message in MIME format\.?|^--\S*[0-9]\S*--\r?$"
)
ATTACHMENT_SIGNS = r"\nM[ -`]{60}\r?\nM|base64|BASE64|-BEGIN |\nContent-T"

_COPYRIGHT = (
    r"(?:(?:Copyright )?©|Copyright \([Cc]\)|Copyright:?)"
    r"(?:.{0,120}?All [Rr]ights [Rr]eserved\.?| ?(?:19|20)\d\d.{0,150}$)"
    r"|©.{0,80}(?:19|20)\d\d\.?\s*$|This article is protected by copyright\."
    r"|All (?:Rights Reserved\.?|rights reserved(?:\.|\s*$))"
    r"|  (?:19|20)\d\d,? [A-Z][^a-z\n]{3,150}\.\z"  # where an export has lost the ©
)
_BUTTONS = "Share|Tweet|E-?mail|Print|Facebook|Twitter|Pinterest|LinkedIn|Reddit|WhatsApp|Comments?"
_WEB_PAGE = (
    r"(?:READ|Read) (?:MORE|[Mm]ore|ALSO|also):|Share this(?: (?:article|story|post|page|slide))?:"
    rf"|(?:Share|Tweet)(?:[\s|•·]+(?:{_BUTTONS})(?-u:\b)){{2,}}"
    r"|\n *(?:Advertisement|ADVERTISEMENT) *\r?\n"
    r"|\((?:Additional r|R)eporting by [^()\n]*; [Ee]diting by [^()\n]*\)"
)
_MAIL = (
    r"Sent from my (?:iPhone|iPad|Android|Samsung|Galaxy|BlackBerry).{0,40}$"
    r"|Get Outlook for (?:iOS|Android)"
    r"|-{3,} ?(?:Original Message|Forwarded message) ?-{3,}"
    r"(?:\s*\n[> ]*(?:From|Sent|Date|To|Cc|Subject):.*)*"
    r"|^[> ]*On .{8,40}[0-9]:[0-9]{2}.{0,120} wrote:"
)
NOTICE = f"(?m){_COPYRIGHT}|{_WEB_PAGE}|{_MAIL}"
# In several searches, since the quick method suits only a few strings of about one length.
NOTICE_SIGNS = [
    "©",
    r"yright|Reserved|rights res|READ |Read [Mma]|Share\s|Tweet\s|ADVERTI|Adverti",
    r"Sent from|Outlook|Original M|Forwarded m|\.  19|\.  20|[>M] wrote:|; [Ee]diting",
]
