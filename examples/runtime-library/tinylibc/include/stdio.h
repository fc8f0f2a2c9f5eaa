#pragma once

int puts(const char *text);
