# frozen_string_literal: true

require_relative "secrets"

module Rubylab
  # A fault that the user can mend: in the study, a file, or the set-up. The message is all that is shown.
  class Error < StandardError
    #: () -> String
    def to_s = Secrets.hide(super.dup.force_encoding(Encoding::UTF_8).scrub)
  end
end
