# frozen_string_literal: true

require "fileutils"

module Rubylab
  module Storage
    # Writes a file so that a failure leaves whatever was there before.
    module WholeFile
      # The block writes to the path that it is given. The name appears only when it is done.
      #: [Outcome] (String) { (String) -> Outcome } -> Outcome
      def self.write(path)
        FileUtils.mkdir_p(File.dirname(path))
        target = File.exist?(path) ? File.realpath(path) : path
        partial = File.join(File.dirname(target), ".#{Process.pid}.partial")
        outcome = yield partial
        File.rename(partial, target)
        outcome
      ensure
        FileUtils.rm_f(partial) if partial
      end
    end
  end
end
