/* The whole source of a library that only has to exist. C forbids an empty file. */
typedef int FoothillLinkOnly;
