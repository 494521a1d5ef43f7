# Listed in skill.json's "options", so anyone can write top=10 in chat.
top: 5
# Not listed, so only the operator can change it: --set workbook=biggest.xlsx
workbook: largest.xlsx
