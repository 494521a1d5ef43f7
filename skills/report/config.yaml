# With none, the title above the table is used, or else what the table is about.
title: ""
