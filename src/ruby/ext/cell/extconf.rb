# frozen_string_literal: true

# Builds a student's cell.c behind binding.h. This runs on every Ruby from 2.3, and makes no trial compilation, since
# each would take as long as the real one.
require "mkmf"

flags = %w[-O2 -std=gnu11 -include binding.h -Wall -Wextra -Wno-unused-parameter -Wno-declaration-after-statement
           -Werror=implicit-function-declaration -Werror=return-type]
# GCC would otherwise place a mistake inside Ruby's macro, and not on the line that uses the macro.
flags << "-ftrack-macro-expansion=0" unless RUBY_PLATFORM.include?("darwin") || CONFIG["CC"].include?("clang")

# rubocop:disable Style/GlobalVars -- they are mkmf's interface
$CFLAGS += " #{flags.join(" ")}"
# On Linux, a function that shares its name with one of libc's would otherwise lose to it.
$DLDFLAGS += " -Wl,-Bsymbolic" if RUBY_PLATFORM.include?("linux")
# rubocop:enable Style/GlobalVars

create_makefile(ARGV.fetch(0))
