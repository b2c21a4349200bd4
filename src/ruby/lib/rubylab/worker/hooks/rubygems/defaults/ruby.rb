# frozen_string_literal: true

# RubyGems loads this as it starts. RUBYOPT would come too late, after a command's own -r flags.
require_relative "../../../gem_view"
require_relative "../../rubylab_guard"
