"""What a pattern's <placeholders> stand for.

Cases on which LibreOffice is known to differ from Excel are left out, as it can prove nothing about them:
TRUE taken for the number 1, which of two errors is passed on, dates before March 1900, the week number of a
year's last days, and fractions given to TIME.
"""

ONE = {
    "n": ("D2:D13", "D2 D3 D5 D7 D8 D12 C5 K2 2.5 -7 0 H3 B2 G9 1234567.891"),
    "m": ("C2:C13", "C3 C4 C5 D6 K2 3 0.5 -2"),
    "p": ("F2:F13", "F2 D7 D6 2 0.25 1"),
    "k": ("J2:J13", "J2 J3 J8 1 2 3"),
    "digits": ("J2:J13-2", "0 1 2 -1 -2 J3 K2"),
    "count": ("J2:J13", "0 1 3 J3 50 2.9"),
    "shift": ("C2:C13", "0 1 -1 12 -13 C3 K2"),
    "t": ("G2:G13", 'B2 B4 B10 B12 G2 G4 G6 G7 G8 G11 G13 K2 C3 D4 H3 "" "Mixed·case"'),
    "part": ("LEFT(G2:G13,1)", '"-" "t" "N" "é" "E" "·" "zz" J2'),
    "d": ("A2:A13", "A2 A3 A4 A5 A6 A7 A8 A9 A11 A12 A13 I5 45000 H3"),
    "later": ("A2:A13+400", "A13 A13+31 A13+366 DATE(2026,1,31) DATE(2028,2,29)"),
    "time": ("I2:I13", "I2 I7 I13 0.75 0.5 A2 K2"),
    "year": ("2020+J2:J13", "2024 2023 1999"),
    "test": ("C2:C13>4", "C2>4 C3>4 L2 L3 C5 C3 K2 H3 TRUE FALSE"),
    "any": ("E2:E13", 'C2 D4 B2 K2 G8 H3 A2 "" "x" 0'),
    "flag": ("L2:L13", "L2 L3 C2>4 C2 B2 K2 H3"),
    "rate": ("J2:J13/100", "0.05 0.004 D6 0"),
    "key": ("N2:N13", '"East" "NORTH" B6 "none" "S*" "?ast" "West" "OST-SÜD" K2 1/0'),
    "id": ("J2:J13*25", "10 35 F5 120 500 5 59.9 1/0"),
    "month": ('{"Feb","Apr","May"}', '"Jan" "mar" C16 "May"'),
    "is": (
        '{"North","East","<>West"}',
        '"North" "north" B3 "<>North" "N*" "*st" "*th*" "?ast" "<>*th" "West" "none" "=East" "*" "OST-SÜD"',
    ),
    "over": ('">"&J2:J13', '">5" "<=7" 7 "7" C3 "<>7" ">"&C2 "=0" 0 "<0" ">=4.5" "<>" "" ">100"'),
    "when": ('">="&A2:A13', '">="&A5 "<"&DATE(2024,3,1) A7 ">=2024-02-01" "2024-02-29" "<="&EOMONTH(A4,1)'),
}
"""Where one value is expected: an array that may stand there, and single values. A · is a space."""

MANY = {
    "nums": "C2:C13 D2:D13 E2:E13 H2:H13 C2:E13 K2:K13 A17:D18 D:D F:F F2:F500 Data:More!C2:C4 C2:C13*D2:D13 "
    'IF(C2:C13>4,D2:D13,"") H2:H13*1 {4,1,9,4} {1,2;3,4} C3 B2 K2 7 C3*2',
    "some": "C2:C13 E2:E13 C2:D13 J:J C2:C13*J2:J13 IF(C2:C13>2,J2:J13,) {4,1,9,4,6}",
    "more": "D2:D13 F:F 5 C3 K2 J2:J13*2",
    "xs": "C2:C13 F2:F13 C2:C13*2",
    "ys": "D2:D13 M2:M13 D2:D13+1",
    "texts": 'B2:B13 N2:N13 C2:C13 E2:E13 A16:D17 B2 K2 "x" C3*2 IF(C2:C13>4,B2:B13,"") {"a","b"}',
    "tests": "L2:L13 C2:C13 C2:C13>4 C2:C13>-9 C2:C13>99 C2>1 C2>9 L2 L3 C5 H3>1 TRUE",
}
"""Where a range or an array is expected."""
